package dev.tidemark.replication.state;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.replication.plan.Census;
import dev.tidemark.replication.plan.TablePlan;
import dev.tidemark.replication.plan.TablePlanner;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The tables of the replications. */
@Repository
public class ReplicatedTables {
    /**
     * What the engine knows of a table.
     *
     * @param loadedRows of the load that is under way; null if there is none
     */
    public record TableProgress(
            boolean loaded,
            @Nullable Long loadedRows,
            @Nullable Long estimatedRows,
            @Nullable Instant startedAt) {}

    private final JdbcClient state;

    ReplicatedTables(JdbcClient state) {
        this.state = state;
    }

    public List<ReplicatedTable> of(String replication) {
        return state.sql("SELECT * FROM replication_table WHERE replication = ? ORDER BY name")
                .param(replication)
                .query(ReplicatedTables::table)
                .list();
    }

    /** By entity, for the tables that have a subscription. */
    public Map<String, TableProgress> progress(String replication) {
        return state
                .sql("""
        SELECT t.entity, s.initialized AND s.reload_reason IS NULL AND NOT EXISTS (
                 SELECT FROM run l WHERE (l.entity, l.subscriber) = (s.entity, s.subscriber)
                   AND l.status = 'COMPLETE' AND l.confirmed_at IS NULL AND l.type = 'INIT' AND NOT EXISTS (
                     SELECT FROM replication_run whole WHERE whole.replication = t.replication AND whole.status = 'COMPLETE'
                       AND whole.ended_at >= l.ended_at)) AS loaded,
               r.row_count, r.estimated_rows, r.started_at
        FROM replication_table t JOIN subscription s ON (s.entity, s.subscriber) = (t.entity, t.replication)
        LEFT JOIN run r ON (r.entity, r.subscriber) = (s.entity, s.subscriber) AND r.status IN ('PREPARING', 'RUNNING') AND r.type = 'INIT'
        WHERE t.replication = ?""")
                .param(replication)
                .query((row, n) -> Map.entry(
                        row.getString(1),
                        new TableProgress(
                                row.getBoolean(2),
                                row.getObject(3, Long.class),
                                row.getObject(4, Long.class),
                                StateColumns.instant(row, "started_at"))))
                .list()
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The entities whose subscriptions have a live run. */
    public Set<String> beingRead(String replication) {
        return state.sql("SELECT entity FROM run WHERE subscriber = ? AND status IN ('PREPARING', 'RUNNING')")
                .param(replication)
                .query((row, n) -> row.getString(1))
                .set();
    }

    /** The replication that owns an entity. */
    public Optional<String> ownerOf(String entity) {
        if (!TablePlanner.mayBeOwned(entity)) {
            return Optional.empty();
        }
        return state.sql("SELECT replication FROM replication_table WHERE entity = ?")
                .param(entity)
                .query((row, n) -> row.getString(1))
                .optional();
    }

    public Census census(String replication) {
        return state.sql("SELECT census_json FROM replication_census WHERE replication = ?")
                .param(replication)
                .query((row, n) -> Json.read(row.getString(1), Census.class))
                .optional()
                .orElse(Census.NONE);
    }

    public void counted(String replication, Census census) {
        state.sql("""
        INSERT INTO replication_census VALUES (?, ?)
        ON CONFLICT (replication) DO UPDATE SET census_json = excluded.census_json""").params(replication, Json.write(census)).update();
    }

    public Set<String> ownedEntities() {
        return state.sql("SELECT entity FROM replication_table")
                .query((row, n) -> row.getString(1))
                .set();
    }

    /**
     * Leaves alone the tables that are there.
     *
     * @param reviewed whether a person has chosen them
     */
    public void add(String replication, List<String> tables, ReplicatedTable.Membership membership, boolean reviewed) {
        state.sql("""
        INSERT INTO replication_table (replication, membership, reviewed, name, entity) SELECT ?, ?, ?, * FROM unnest(?::text[], ?::text[])
        ON CONFLICT (replication, name) DO NOTHING""")
                .params(
                        replication,
                        membership.name(),
                        reviewed,
                        tables.toArray(String[]::new),
                        tables.stream()
                                .map(table -> TablePlanner.subscriptionOf(replication, table)
                                        .entity())
                                .toArray(String[]::new))
                .update();
    }

    public void move(ReplicatedTable table, ReplicatedTable.Membership membership) {
        update(table, "membership = ?, planned_for = NULL, error_json = NULL", membership.name());
    }

    /** Keeps the table out until someone admits it. */
    public void hold(ReplicatedTable table, Problem cause) {
        update(table, "membership = 'HELD', planned_for = NULL, error_json = ?", StateColumns.error(cause));
    }

    public void planned(ReplicatedTable table, TablePlan plan, String plannedFor, List<String> admitted) {
        update(
                table,
                "plan_json = ?, planned_for = ?, admitted_columns = ?::text[], reinit = false, reviewed = false, error_json = NULL",
                Json.write(plan),
                plannedFor,
                admitted.toArray(String[]::new));
    }

    public void unplanned(ReplicatedTable table, Problem problem) {
        update(table, "planned_for = NULL, error_json = ?", StateColumns.error(table.explain(problem)));
    }

    /** For a table whose subscription has gone with all its runs. */
    public void unsubscribed(ReplicatedTable table) {
        update(table, "planned_for = NULL, fingerprint = NULL, sealed_run = 0");
    }

    /** For a table whose entity has gone too. */
    public void released(ReplicatedTable table) {
        update(table, "plan_json = NULL");
    }

    public void reinit(ReplicatedTable table) {
        update(table, "reinit = true, planned_for = NULL");
    }

    public void review(ReplicatedTable table) {
        update(table, "reviewed = true");
    }

    public void admitColumns(ReplicatedTable table, List<String> columns) {
        update(table, "admitted_columns = admitted_columns || ?::text[], planned_for = NULL", (Object)
                columns.toArray(String[]::new));
    }

    /** @param problem null for a table that was read */
    public void read(ReplicatedTable table, @Nullable Problem problem) {
        update(table, "error_json = ?", problem == null ? null : StateColumns.error(table.explain(problem)));
    }

    public void fingerprint(ReplicatedTable table, @Nullable String fingerprint) {
        update(table, "fingerprint = ?", fingerprint);
    }

    public void delete(ReplicatedTable table) {
        state.sql("DELETE FROM replication_table WHERE entity = ?")
                .param(table.subscription().entity())
                .update();
    }

    private void update(ReplicatedTable table, String assignments, @Nullable Object... values) {
        state.sql("UPDATE replication_table SET " + assignments + " WHERE entity = ?")
                .params(values)
                .param(table.subscription().entity())
                .update();
    }

    private static ReplicatedTable table(ResultSet row, int number) throws SQLException {
        return new ReplicatedTable(
                row.getString("name"),
                new SubscriptionId(row.getString("entity"), row.getString("replication")),
                ReplicatedTable.Membership.valueOf(row.getString("membership")),
                StateColumns.json(row, "plan_json", TablePlan.class),
                row.getString("planned_for"),
                StateColumns.texts(row, "admitted_columns"),
                row.getBoolean("reinit"),
                row.getBoolean("reviewed"),
                StateColumns.json(row, "error_json", RunError.class),
                row.getString("fingerprint"),
                row.getLong("sealed_run"),
                row.getLong("row_count"));
    }
}
