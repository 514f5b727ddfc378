package dev.tidemark.problem;

import java.util.Map;

/** Clients branch on these names, so none is ever renamed. {@code docs/errors.md} explains each. */
public enum ProblemCode {
    INVALID_REQUEST(400),
    UNAUTHENTICATED(401),
    FORBIDDEN(403),
    NOT_FOUND(404),
    NO_RESULT_YET(404),
    METHOD_NOT_ALLOWED(405),
    NOT_ACCEPTABLE(406),
    CONFLICT(409),
    ENTITY_IN_USE(409),
    REINIT_REQUIRED(409),
    NEEDS_REINIT(409),
    SUBSCRIPTION_PAUSED(409),
    SUBSCRIPTION_DROPPING(409),
    RUN_ACTIVE(409),
    RUN_NOT_COMPLETE(409),
    RUN_FAILED(409),
    RUN_CANCELLED(409),
    EARLIER_RUN_UNCONFIRMED(409),
    BACKLOG_FULL(409),
    SPILL_FULL(409),
    NO_SPILL(409),
    NOT_LOADED(409),
    EXPIRED(410),
    TOO_LARGE(413),
    UNSUPPORTED_MEDIA_TYPE(415),
    INVALID_DEFINITION(422),
    MISSING_PRIVILEGE(422),
    IDEMPOTENCY_MISMATCH(422),
    INVALID_KEY(422),
    INVALID_VALUE(422),
    SOURCE_ERROR(422),
    TARGET_ERROR(422),
    TOO_MANY_RUNS(429),
    SPILL_UNREADABLE(500),
    INTERNAL_ERROR(500),
    SOURCE_UNAVAILABLE(503),
    TARGET_UNAVAILABLE(503),
    STATE_UNAVAILABLE(503),
    ISSUER_UNAVAILABLE(503),
    PREPARE_TIMEOUT(503),
    INTERRUPTED(503);

    private final int status;

    ProblemCode(int status) {
        this.status = status;
    }

    public int status() {
        return status;
    }

    /** Whether the same request can succeed later with nobody changing anything. */
    public boolean retryable() {
        return status == 429
                || status == 503
                || this == RUN_ACTIVE
                || this == RUN_NOT_COMPLETE
                || this == NO_RESULT_YET;
    }

    /** The detail names the cause and the remedy, and holds no row data and no secret. */
    public Problem because(String detail) {
        return new Problem(this, detail, Map.of());
    }
}
