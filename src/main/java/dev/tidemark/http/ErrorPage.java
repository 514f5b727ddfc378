package dev.tidemark.http;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.Hidden;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.webmvc.error.ErrorController;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Answers failures from outside the controllers. Spring Boot's own page would append itself to a broken download. */
@Hidden
@RestController
class ErrorPage implements ErrorController {

    @RequestMapping("/error")
    void answer(HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (response.isCommitted()) {
            return;
        }
        int status = request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) instanceof Integer code ? code : 404;
        ProblemWriter.write(forStatus(status, null), request, response);
    }

    static Problem forStatus(int status, @Nullable String detail) {
        if (status == 404) {
            return ProblemCode.NOT_FOUND.because("There is no such route. /swagger-ui.html lists them all.");
        }
        if (status == 500) {
            return ProblemCode.INTERNAL_ERROR.because(
                    "The server could not handle this request. Its log has the cause.");
        }
        return Arrays.stream(ProblemCode.values())
                .filter(code -> code.status() == status)
                .findFirst()
                .orElse(ProblemCode.INVALID_REQUEST)
                .because(Objects.requireNonNullElse(detail, "The server could not handle this request."));
    }
}
