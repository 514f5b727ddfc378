package dev.tidemark.engine.run;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Lets empty runs in a row share one record, so that polling a quiet table stores next to nothing. */
@Repository
public class EmptyRuns {
    /** A caller may want to look at the runs that it asked for, so the newest of those keep their own records. */
    private static final int REQUESTED_KEPT = 10;

    private final JdbcClient state;
    private final RunRepository repository;

    EmptyRuns(JdbcClient state, RunRepository repository) {
        this.state = state;
        this.repository = repository;
    }

    /** Call it when an empty run has completed. A run with an idempotency key keeps its record. */
    @Transactional(propagation = Propagation.MANDATORY)
    public void mergeBefore(Run newest) {
        repository.flush();
        RunView view = newest.view();
        state.sql("""
                WITH merged AS (
                    DELETE FROM run earlier USING run later
                    WHERE (later.entity, later.subscriber, later.number) = (?, ?, ?)
                        AND (earlier.entity, earlier.subscriber, earlier.number)
                            = (later.entity, later.subscriber, coalesce(later.first_number, later.number) - 1)
                        AND (earlier.status, earlier.type, earlier.row_count, earlier.replaces) = ('COMPLETE', 'DELTA', 0, false)
                        AND (later.status, later.type, later.row_count, later.replaces) = ('COMPLETE', 'DELTA', 0, false)
                        AND earlier.schema_json = later.schema_json
                        AND NOT EXISTS (SELECT FROM idempotency_key WHERE run_id = earlier.id)
                    RETURNING later.id, coalesce(earlier.first_number, earlier.number) AS first_number
                )
                UPDATE run SET first_number = merged.first_number FROM merged WHERE run.id = merged.id""")
                .params(view.entity(), view.subscriber(), view.number() - (newest.isScheduled() ? 0 : REQUESTED_KEPT))
                .update();
    }
}
