package dev.tidemark.replication.state;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.Confirmations;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.support.TransactionTemplate;

/** Ties the runs of a replication's subscriptions to its own runs. */
@Repository
public class RunParts {
    /** A table that was not read keeps its newer runs back, since they are of another instant. */
    private static final String SEAL = """
        WITH fresh AS (
          SELECT r.id, r.entity, r.number, r.row_count,
                 max(r.number) FILTER (WHERE r.replaces) OVER (PARTITION BY r.entity) AS last_load
          FROM replication_table t JOIN run r ON (r.entity, r.subscriber) = (t.entity, t.replication)
          WHERE t.replication = :replication AND t.membership = 'INCLUDED' AND t.planned_for IS NOT NULL AND t.error_json IS NULL
            AND r.status = 'COMPLETE' AND r.confirmed_at IS NULL AND r.number > t.sealed_run
        ), needed AS (
          SELECT * FROM fresh WHERE number >= coalesce(last_load, 0)
                    -- A load has no deletes for the keys that the runs before it have deleted.
                    OR (SELECT definition_json::jsonb @> '{"deletesOnReplace":true}' FROM replication WHERE name = :replication)
        ), counted AS (
          UPDATE replication_table t SET sealed_run = last, row_count = added + CASE WHEN loads THEN 0 ELSE t.row_count END
          FROM (SELECT entity, max(number), sum(row_count), bool_or(last_load IS NOT NULL) FROM needed
                      WHERE number >= coalesce(last_load, 0) GROUP BY 1) sums (entity, last, added, loads)
          WHERE t.entity = sums.entity
        )
        INSERT INTO replication_part SELECT id, :replication, :number FROM needed""";

    private static final String UNCONFIRMED = """
        FROM run r JOIN replication_part p ON p.run_id = r.id JOIN replication_run whole ON (whole.replication, whole.number) = (p.replication, p.number)
        WHERE r.subscriber = ? AND r.status = 'COMPLETE' AND r.confirmed_at IS NULL""";

    /** Each commit waits for the disk, but each query of a transaction looks through all that this has loaded. */
    private static final int SETTLED_AT_ONCE = 20;

    /** The run of one table's subscription. */
    public record RunPart(long id, String table, long rows, long deletes, boolean replaces) {}

    private record PartAddress(String entity, long run) {}

    private final JdbcClient state;
    private final Runs runs;
    private final Confirmations confirmations;
    private final TransactionTemplate transaction;

    RunParts(JdbcClient state, Runs runs, Confirmations confirmations, TransactionTemplate transaction) {
        this.state = state;
        this.runs = runs;
        this.confirmations = confirmations;
        this.transaction = transaction;
    }

    /** Gives the run all that its tables have read since the one before. Returns whether that is anything. */
    public boolean seal(ReplicationRun run) {
        return state.sql(SEAL)
                        .param("replication", run.replication())
                        .param("number", run.number())
                        .update()
                > 0;
    }

    /** By table, and for each table in the order in which they apply. */
    public List<RunPart> of(ReplicationRun run) {
        return state.sql("""
        SELECT r.id, t.name AS table, r.row_count AS rows, r.deletes, r.replaces
        FROM replication_part p JOIN run r ON r.id = p.run_id JOIN replication_table t ON t.entity = r.entity
        WHERE p.replication = ? AND p.number = ? ORDER BY t.name, r.number""")
                .params(run.replication(), run.number())
                .query(RunPart.class)
                .list();
    }

    /** The run of a subscription that has this id as a part of the run. */
    public RunView get(ReplicationRun run, long id) {
        return state.sql(
                        "SELECT entity, r.number AS run FROM replication_part p JOIN run r ON r.id = run_id WHERE (run_id, replication, p.number) = (?, ?, ?)")
                .params(id, run.replication(), run.number())
                .query(PartAddress.class)
                .optional()
                .map(part -> runs.get(new SubscriptionId(part.entity(), run.replication()), part.run()))
                .orElseThrow(() -> ProblemCode.NOT_FOUND.because(
                        "Run " + run.number() + " has no part " + id + ". GET " + run.path() + " lists them."));
    }

    /** The entities that have parts which nobody has confirmed. */
    public Set<String> pending(String replication) {
        return state.sql("SELECT r.entity " + UNCONFIRMED)
                .param(replication)
                .query((row, n) -> row.getString(1))
                .set();
    }

    /** Passes the confirmation of whole runs on to their parts. It can be repeated after a crash. */
    public void settle(String replication) {
        List<PartAddress> due = state.sql("SELECT r.entity, max(r.number) AS run " + UNCONFIRMED
                        + " AND whole.confirmed_at IS NOT NULL GROUP BY 1 ORDER BY 1")
                .param(replication)
                .query(PartAddress.class)
                .list();
        for (int from = 0; from < due.size(); from += SETTLED_AT_ONCE) {
            List<PartAddress> some = due.subList(from, Math.min(from + SETTLED_AT_ONCE, due.size()));
            transaction.executeWithoutResult(status -> some.forEach(
                    part -> confirmations.ack(new SubscriptionId(part.entity(), replication), part.run(), true)));
        }
    }
}
