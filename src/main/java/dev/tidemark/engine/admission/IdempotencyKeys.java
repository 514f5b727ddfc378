package dev.tidemark.engine.admission;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Which run each {@code Idempotency-Key} stands for. A key lasts as long as its run's record. */
@Repository
class IdempotencyKeys {
    private static final int MAX_LENGTH = 255;

    private record Use(String requestJson, long runId) {}

    private final JdbcClient state;

    IdempotencyKeys(JdbcClient state) {
        this.state = state;
    }

    Optional<Long> runOf(SubscriptionId id, String key, RunRequest request) {
        if (key.isBlank() || key.length() > MAX_LENGTH) {
            throw ProblemCode.INVALID_REQUEST.because("Idempotency-Key must have 1 to " + MAX_LENGTH + " characters.");
        }
        Optional<Use> use = state.sql(
                        "SELECT request_json, run_id FROM idempotency_key WHERE entity = ? AND subscriber = ? AND key = ?")
                .params(id.entity(), id.subscriber(), key)
                .query((row, index) -> new Use(row.getString(1), row.getLong(2)))
                .optional();
        if (use.isPresent() && !use.get().requestJson().equals(Json.write(request))) {
            throw ProblemCode.IDEMPOTENCY_MISMATCH.because(
                    "This Idempotency-Key was used with another body. Send the same body, or a new key.");
        }
        return use.map(Use::runId);
    }

    void bind(SubscriptionId id, String key, RunRequest request, long runId) {
        state.sql("""
                        INSERT INTO idempotency_key (entity, subscriber, key, request_json, run_id) VALUES (?, ?, ?, ?, ?)
                        ON CONFLICT (entity, subscriber, key) DO UPDATE SET run_id = excluded.run_id""")
                .params(id.entity(), id.subscriber(), key, Json.write(request), runId)
                .update();
    }

    /** For a run that starts in place of one which could not go on. */
    void passOn(long fromRun, long toRun) {
        state.sql("UPDATE idempotency_key SET run_id = ? WHERE run_id = ?")
                .params(toRun, fromRun)
                .update();
    }
}
