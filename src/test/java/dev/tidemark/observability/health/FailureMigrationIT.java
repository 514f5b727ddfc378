package dev.tidemark.observability.health;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.subscription.LastFailure;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.support.TestDatabase;
import java.time.Instant;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.junit.jupiter.api.Test;

class FailureMigrationIT {
    @Test
    void aRunThatFailedBeforeTheUpgradeKeepsItsSubscriptionFailing() {
        try (TestDatabase state = TestDatabase.create()) {
            FluentConfiguration flyway = Flyway.configure().dataSource(state.url(), state.user(), state.password());
            flyway.target("4").load().migrate();
            state.execute("""
                    INSERT INTO entity VALUES ('orders', '{}', '[]', '[]', now(), now());
                    INSERT INTO subscription (entity, subscriber, settings_json, retention_seconds, stamps_changes,
                                              paused, dropping, initialized, generation, expired_through, created_at)
                    SELECT 'orders', code, '{}', 0, false, false, false, true, 1, 0, now()
                    FROM unnest(ARRAY['SOURCE_ERROR', 'NEEDS_REINIT']) code;
                    INSERT INTO run (entity, subscriber, number, type, status, request_json, attempt, resumable, replaces,
                                     row_count, deletes, packages, bytes, created_at, ended_at, expired, error_json)
                    SELECT entity, subscriber, 7, 'DELTA', 'FAILED', '{}', 1, true, false,
                           0, 0, 0, 0, now(), '2026-01-02 03:04:05.6+02', false,
                           '{"code":"' || subscriber || '","detail":"Why.","retryable":false}'
                    FROM subscription
                    """);

            flyway.target("latest").load().migrate();

            assertThat(state.strings("SELECT last_failure_json FROM subscription WHERE failing"))
                    .map(json -> Json.read(json, LastFailure.class))
                    .containsExactly(new LastFailure(
                            7, Instant.parse("2026-01-02T01:04:05.6Z"), ProblemCode.SOURCE_ERROR, "Why."));
        }
    }
}
