package dev.tidemark.engine.run;

import dev.tidemark.definition.subscription.SubscriptionId;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Counts runs by subscription name, so that numbers go on through a DELETE and a new PUT. */
@Repository
public class RunNumbers {
    private final JdbcClient state;

    RunNumbers(JdbcClient state) {
        this.state = state;
    }

    public long last(SubscriptionId id) {
        return state.sql("SELECT last_number FROM run_counter WHERE entity = ? AND subscriber = ?")
                .params(id.entity(), id.subscriber())
                .query(Long.class)
                .optional()
                .orElse(0L);
    }

    public long next(SubscriptionId id) {
        return state.sql("""
                        INSERT INTO run_counter VALUES (?, ?, 1)
                        ON CONFLICT (entity, subscriber) DO UPDATE SET last_number = run_counter.last_number + 1
                        RETURNING last_number""")
                .params(id.entity(), id.subscriber())
                .query(Long.class)
                .single();
    }
}
