package dev.tidemark.http;

import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.servlet.HandlerInterceptor;

/** Refuses a query parameter that the route does not declare: a misspelt {@code ack} must not pass for none. */
class KnownParameters implements HandlerInterceptor {
    private final Map<Method, List<String>> declared = new ConcurrentHashMap<>();

    @Override
    public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
        if (request.getQueryString() != null && handler instanceof HandlerMethod route && !takesAny(route)) {
            List<String> known = declared.computeIfAbsent(route.getMethod(), KnownParameters::namesOf);
            request.getParameterMap().forEach((name, values) -> {
                if (!known.contains(name)) {
                    throw ProblemCode.INVALID_REQUEST.because("Unknown query parameter '" + name + "'. This call takes "
                            + (known.isEmpty() ? "none" : String.join(", ", known)) + ".");
                }
            });
            for (MethodParameter parameter : route.getMethodParameters()) {
                requireSingle(parameter.getParameter(), request);
            }
        }
        return true;
    }

    /** A route that takes its parameters as a map checks them itself. */
    private static boolean takesAny(HandlerMethod route) {
        return Arrays.stream(route.getMethodParameters())
                .anyMatch(parameter -> Map.class.isAssignableFrom(parameter.getParameterType())
                        && parameter.hasParameterAnnotation(RequestParam.class));
    }

    private static void requireSingle(Parameter parameter, HttpServletRequest request) {
        if (parameter.isAnnotationPresent(RequestParam.class)
                && !Collection.class.isAssignableFrom(parameter.getType())) {
            String[] values = request.getParameterValues(nameOf(parameter));
            if (values != null && values.length > 1) {
                throw ProblemCode.INVALID_REQUEST.because("Give the query parameter '" + nameOf(parameter) + "' once.");
            }
        }
    }

    private static List<String> namesOf(Method method) {
        return Arrays.stream(method.getParameters())
                .filter(parameter -> parameter.isAnnotationPresent(RequestParam.class))
                .map(KnownParameters::nameOf)
                .toList();
    }

    private static String nameOf(Parameter parameter) {
        RequestParam annotation = parameter.getAnnotation(RequestParam.class);
        String given = annotation.name() + annotation.value();
        return given.isEmpty() ? parameter.getName() : given;
    }
}
