package dev.tidemark.observability.monitor;

import dev.tidemark.http.ProblemWriter;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Clock;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;
import org.thymeleaf.spring6.view.ThymeleafViewResolver;

/** Shows a problem as a page, where the API would send JSON. */
@ControllerAdvice(basePackageClasses = ProblemPage.class)
@Order(Ordered.HIGHEST_PRECEDENCE)
public class ProblemPage {
    private final ThymeleafViewResolver views;
    private final Clock clock;

    ProblemPage(ThymeleafViewResolver views, Clock clock) {
        this.views = views;
        this.clock = clock;
    }

    /** Answers a browser with a page and a program with JSON. Some programs accept HTML, so the API never sends it. */
    public void refuse(Problem problem, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        if (String.valueOf(request.getHeader(HttpHeaders.ACCEPT)).contains(MediaType.TEXT_HTML_VALUE)
                && !request.getServletPath().startsWith("/api/")) {
            render(problem, request, response);
        } else {
            ProblemWriter.write(problem, request, response);
        }
    }

    @ExceptionHandler
    void show(RuntimeException failure, HttpServletRequest request, HttpServletResponse response)
            throws ServletException {
        Problem problem = failure instanceof MethodArgumentTypeMismatchException mismatch
                ? ProblemCode.INVALID_REQUEST.because("'" + mismatch.getName() + "' must be a whole number.")
                : Failures.explain(failure);
        render(problem, request, response);
    }

    /** The security filters refuse a request before Spring MVC sees it, so the view is rendered here. */
    private void render(Problem problem, HttpServletRequest request, HttpServletResponse response)
            throws ServletException {
        HttpStatus status = HttpStatus.valueOf(problem.code().status());
        Map<String, Object> model = new HashMap<>(LayoutModel.of(request, clock));
        model.put("status", status.value());
        model.put("heading", status == HttpStatus.UNAUTHORIZED ? "Not signed in" : status.getReasonPhrase());
        model.put("detail", problem.detail());
        response.setStatus(status.value());
        try {
            Objects.requireNonNull(views.resolveViewName("monitor/problem", Locale.ROOT))
                    .render(model, request, response);
        } catch (Exception e) {
            throw new ServletException(e);
        }
    }
}
