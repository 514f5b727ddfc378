package dev.tidemark.connect.client;

import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A call that failed: with the service's problem code, or with one of the two below. */
public final class ServiceException extends ConnectException {
    static final String UNREACHABLE = "UNREACHABLE";
    static final String FOREIGN = "FOREIGN";

    private static final long serialVersionUID = 1L;

    /** The service does not call these retryable, as someone has to act first. A task can wait for that. */
    private static final Set<String> WORTH_WAITING =
            Set.of("SUBSCRIPTION_PAUSED", "BACKLOG_FULL", "SPILL_FULL", "RUN_CANCELLED");

    private final String code;
    private final boolean isTransient;

    private ServiceException(String code, boolean isTransient, String message) {
        super(message);
        this.code = code;
        this.isTransient = isTransient;
    }

    static ServiceException of(JsonNode problem) {
        String code = problem.path("code").asString();
        return new ServiceException(
                code,
                problem.path("retryable").asBoolean(false) || WORTH_WAITING.contains(code),
                problem.path("detail").asString("") + " (" + code + ")");
    }

    public static ServiceException unreachable(String message) {
        return new ServiceException(UNREACHABLE, true, message);
    }

    public static ServiceException unreachable(String what, @Nullable Throwable cause) {
        return unreachable(what + " (" + cause + ").");
    }

    /** Something answered, but not as the service would. */
    public static ServiceException foreign(String message) {
        return new ServiceException(FOREIGN, false, message);
    }

    public String code() {
        return code;
    }

    public boolean isTransient() {
        return isTransient;
    }
}
