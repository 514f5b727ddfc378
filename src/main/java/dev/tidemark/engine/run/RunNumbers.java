package dev.tidemark.engine.run;

import dev.tidemark.definition.installation.Installation;
import dev.tidemark.definition.subscription.SubscriptionId;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** Counts runs by subscription name, so that numbers go on through a DELETE and a new PUT. */
@Repository
public class RunNumbers {
    private final Installation installation;
    private final JdbcClient state;

    RunNumbers(Installation installation, JdbcClient state) {
        this.installation = installation;
        this.state = state;
    }

    public long last(SubscriptionId id) {
        return state.sql("SELECT last_number FROM run_counter WHERE entity = ? AND subscriber = ?")
                .params(id.entity(), id.subscriber())
                .query(Long.class)
                .optional()
                .orElse(0L);
    }

    /** For a witness, such as a target, that knows a run which this state database has lost. Skips every number that can have been given out. */
    public void skipAhead(SubscriptionId id) {
        state.sql("""
                INSERT INTO run_counter VALUES (?, ?, extract(epoch FROM now()) * 1000)
                ON CONFLICT (entity, subscriber)
                DO UPDATE SET last_number = greatest(run_counter.last_number, excluded.last_number)""").params(id.entity(), id.subscriber()).update();
    }

    public long next(SubscriptionId id) {
        installation.requireSettled();
        return state.sql("""
                        INSERT INTO run_counter SELECT ?, ?, first_run FROM installation
                        ON CONFLICT (entity, subscriber)
                        DO UPDATE SET last_number = greatest(run_counter.last_number + 1, excluded.last_number)
                        RETURNING last_number""")
                .params(id.entity(), id.subscriber())
                .query(Long.class)
                .single();
    }
}
