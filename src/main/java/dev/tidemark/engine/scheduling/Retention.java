package dev.tidemark.engine.scheduling;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.RunSettings;
import java.time.Clock;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;

/** Removes confirmed packages and old runs. */
@Service
public class Retention {
    private final Confirmations confirmations;
    private final JdbcClient state;
    private final RunSettings settings;
    private final Clock clock;

    Retention(Confirmations confirmations, JdbcClient state, RunSettings settings, Clock clock) {
        this.confirmations = confirmations;
        this.state = state;
        this.settings = settings;
        this.clock = clock;
    }

    public void sweep() {
        OffsetDateTime now = clock.instant().atOffset(ZoneOffset.UTC);
        List<SubscriptionId> due = state.sql("""
                        SELECT entity, subscriber FROM subscription s
                        WHERE EXISTS (
                            SELECT FROM run r
                            WHERE (r.entity, r.subscriber) = (s.entity, s.subscriber)
                              AND (row_count > 0 OR replaces) AND NOT expired
                              AND confirmed_at + s.retention_seconds * interval '1 second' <= ?)""")
                .param(now)
                .query((row, index) -> new SubscriptionId(row.getString(1), row.getString(2)))
                .list();
        Chores.forEach("expire the runs of", due, id -> id, id -> {
            boolean more = true;
            while (more) {
                more = confirmations.expireDue(id);
            }
        });
        forgetOldRuns(now);
    }

    /** The newest expired run stays on record, so that the offset of a reader whose table is quiet stays known. */
    private void forgetOldRuns(OffsetDateTime now) {
        state.sql("""
                        DELETE FROM run r USING subscription s
                        WHERE (r.entity, r.subscriber) = (s.entity, s.subscriber)
                          AND ((status = 'COMPLETE' AND row_count = 0 AND NOT replaces AND ended_at < :empty)
                            OR (expired AND number <> s.expired_through AND ended_at < :any))""")
                .param("empty", now.minus(settings.emptyHistory()))
                .param("any", now.minus(settings.history()))
                .update();
    }
}
