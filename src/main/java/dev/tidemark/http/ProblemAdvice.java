package dev.tidemark.http;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.TreeSet;
import org.apache.catalina.connector.ClientAbortException;
import org.apache.tomcat.util.http.InvalidParameterException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.web.ErrorResponse;
import org.springframework.web.HttpRequestMethodNotSupportedException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.async.AsyncRequestNotUsableException;
import org.springframework.web.method.annotation.MethodArgumentTypeMismatchException;

/** Answers every failure with a problem, or breaks the connection where an answer has begun. */
@RestControllerAdvice
class ProblemAdvice {
    private static final Logger LOG = LoggerFactory.getLogger(ProblemAdvice.class);

    @ExceptionHandler(Exception.class)
    void answer(Exception failure, HttpServletRequest request, HttpServletResponse response) throws IOException {
        if (clientIsGone(failure)) {
            ConnectionBreaker.breakAfter(request);
            return;
        }
        Problem problem = explain(failure);
        if (response.isCommitted()) {
            LOG.warn("Broke off the answer to {}: {} {}", request.getRequestURI(), problem.code(), problem.detail());
            ConnectionBreaker.breakAfter(request);
            return;
        }
        response.reset();
        if (failure instanceof ErrorResponse refusal) {
            refusal.getHeaders().forEach((name, values) -> values.forEach(value -> response.addHeader(name, value)));
        }
        ProblemWriter.write(problem, request, response);
    }

    private static boolean clientIsGone(@Nullable Throwable failure) {
        return failure != null
                && (failure instanceof ClientAbortException
                        || failure instanceof AsyncRequestNotUsableException
                        || clientIsGone(failure.getCause()));
    }

    private static Problem explain(Exception failure) {
        if (failure instanceof HttpMessageNotReadableException) {
            return BadBodies.explain(failure.getCause());
        }
        if (failure instanceof MethodArgumentTypeMismatchException mismatch) {
            return mismatch.getRootCause() instanceof Problem problem
                    ? problem
                    : ProblemCode.INVALID_REQUEST.because("'" + mismatch.getName() + "' must be "
                            + BadBodies.expectation(
                                    mismatch.getParameter().nested().getNestedParameterType()) + ".");
        }
        if (failure instanceof HttpRequestMethodNotSupportedException wrong && wrong.getSupportedMethods() != null) {
            return ProblemCode.METHOD_NOT_ALLOWED.because(
                    "This route takes " + String.join(" or ", new TreeSet<>(List.of(wrong.getSupportedMethods())))
                            + ", not " + wrong.getMethod() + ".");
        }
        if (failure instanceof InvalidParameterException) {
            return ProblemCode.INVALID_REQUEST.because("The query string is not properly percent-encoded.");
        }
        if (failure instanceof ErrorResponse refusal && refusal.getStatusCode().is4xxClientError()) {
            return ErrorPage.forStatus(
                    refusal.getStatusCode().value(), refusal.getBody().getDetail());
        }
        return Failures.explain(failure);
    }
}
