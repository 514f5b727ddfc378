package dev.tidemark.observability.monitor;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.springframework.web.servlet.ModelAndView;

/** Shows the monitor's failures as a page, where the API would send JSON. */
@ControllerAdvice(basePackageClasses = ProblemPage.class)
@Order(Ordered.HIGHEST_PRECEDENCE)
class ProblemPage {
    private final Clock clock;

    ProblemPage(Clock clock) {
        this.clock = clock;
    }

    @ExceptionHandler
    ModelAndView show(RuntimeException failure, HttpServletRequest request) {
        Problem problem = failure instanceof MethodArgumentTypeMismatchException mismatch
                ? ProblemCode.INVALID_REQUEST.because("'" + mismatch.getName() + "' must be a whole number.")
                : Failures.explain(failure);
        HttpStatus status = HttpStatus.valueOf(problem.code().status());
        return new ModelAndView("monitor/problem", PageFrame.of(request, clock), status)
                .addObject("heading", status.getReasonPhrase())
                .addObject("detail", problem.detail());
    }
}
