package dev.tidemark.replication.state;

import dev.tidemark.engine.run.RunError;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.input.Json;
import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.plan.ReplicationDefinition;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The replications. Whoever changes one, or its tables or runs, locks it first. */
@Repository
public class ReplicationStore {
    private static final String NEEDS_WORKER = """
        (lease IS NULL OR heartbeat_at < now() - :takeover * interval '1 millisecond')
        AND (revision <> synced_revision AND retry_at <= now()
             OR NOT dropping AND EXISTS (SELECT FROM replication_run
                        WHERE replication = name AND confirmed_at IS NULL AND status IN ('PREPARING', 'RUNNING')))""";

    private final JdbcClient state;
    private final long takeoverMillis;

    ReplicationStore(JdbcClient state, RunSettings settings) {
        this.state = state;
        takeoverMillis = settings.takeoverAfter().toMillis();
    }

    public Optional<Replication> find(String name) {
        return select("name = ?", Names.requireValid("replication", name)).stream()
                .findFirst();
    }

    public Replication get(String name) {
        return find(name).orElseThrow(() -> unknown(name));
    }

    public List<Replication> following(String after) {
        return select("name > ? ORDER BY name", after);
    }

    public List<Replication> scheduledBy(Instant now) {
        return select("next_run_at <= ? AND NOT paused AND NOT dropping", now.atOffset(ZoneOffset.UTC));
    }

    public Optional<Replication> lockIfPresent(String name) {
        return select("name = ? FOR NO KEY UPDATE", Names.requireValid("replication", name)).stream()
                .findFirst();
    }

    public Replication lock(String name) {
        return lockIfPresent(name).orElseThrow(() -> unknown(name));
    }

    /** Returns false if the name is taken. */
    public boolean add(String name, ReplicationDefinition definition, Instant now) {
        return state.sql(
                                "INSERT INTO replication (name, definition_json, created_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING")
                        .params(name, Json.write(definition), now.atOffset(ZoneOffset.UTC))
                        .update()
                == 1;
    }

    public void redefine(String name, ReplicationDefinition definition) {
        update(name, "definition_json = ?", Json.write(definition));
    }

    /** Has the tables set up again, and ends the lease of whoever is at work. Only a failure sets a finite retry_at. */
    public void revise(String name) {
        update(name, "revision = revision + 1, retry_at = '-infinity'");
    }

    /** Ends a failure of the setup, but not that of the last run. */
    public void synced(Replication replication) {
        update(replication.name(), """
                synced_revision = ?, error_json = (SELECT r.error_json FROM replication_run r
                  WHERE r.replication = name AND r.ended_at IS NOT NULL ORDER BY r.number DESC LIMIT 1)""", replication.revision());
    }

    public void pause(String name, boolean paused) {
        update(name, "paused = ?", paused);
    }

    public void schedule(String name, @Nullable Instant next) {
        update(name, "next_run_at = ?::timestamptz", StateColumns.time(next));
    }

    public void beginDrop(String name) {
        update(name, "dropping = true, error_json = NULL");
        revise(name);
    }

    public void delete(String name) {
        state.sql("DELETE FROM replication WHERE name = ?").param(name).update();
    }

    /** @param asOf null for a run without any table, which brings nothing up to date */
    public void succeeded(String name, @Nullable Instant asOf, @Nullable String inconsistency) {
        update(
                name,
                "as_of = coalesce(?::timestamptz, as_of), inconsistency = ?, error_json = NULL",
                StateColumns.time(asOf),
                inconsistency);
    }

    public void checked(String name, Instant at) {
        update(name, "checked_at = ?", StateColumns.time(at));
    }

    public void failed(String name, Problem problem, Duration pause) {
        update(name, "error_json = ?, retry_at = now() + ?::interval", StateColumns.error(problem), pause.toString());
    }

    public List<String> needingWorker() {
        return state.sql("SELECT name FROM replication WHERE " + NEEDS_WORKER)
                .param("takeover", takeoverMillis)
                .query((row, n) -> row.getString(1))
                .list();
    }

    /** Gives the lease on a replication that has work to do and no living worker. */
    public Optional<Replication> acquire(String name, UUID lease) {
        return state.sql("UPDATE replication SET lease = :lease, heartbeat_at = now() WHERE name = :name AND "
                        + NEEDS_WORKER + " RETURNING *")
                .params(Map.of("lease", lease, "name", name, "takeover", takeoverMillis))
                .query(ReplicationStore::replication)
                .optional();
    }

    /** Returns whether the lease still holds. Within a transaction, it then holds until that ends. */
    public boolean renew(Replication replication, UUID lease) {
        return state.sql(
                                "UPDATE replication SET heartbeat_at = clock_timestamp() WHERE name = ? AND lease = ? AND revision = ?")
                        .params(replication.name(), lease, replication.revision())
                        .update()
                == 1;
    }

    public void release(String name, UUID lease) {
        state.sql("UPDATE replication SET lease = NULL WHERE name = ? AND lease = ?")
                .params(name, lease)
                .update();
    }

    private void update(String name, String assignments, @Nullable Object... values) {
        state.sql("UPDATE replication SET " + assignments + " WHERE name = ?")
                .params(values)
                .param(name)
                .update();
    }

    private List<Replication> select(String condition, Object value) {
        return state.sql("SELECT * FROM replication WHERE " + condition)
                .param(value)
                .query(ReplicationStore::replication)
                .list();
    }

    private static Replication replication(ResultSet row, int number) throws SQLException {
        return new Replication(
                row.getString("name"),
                Json.read(row.getString("definition_json"), ReplicationDefinition.class),
                row.getInt("revision"),
                row.getInt("revision") == row.getInt("synced_revision"),
                row.getBoolean("paused"),
                row.getBoolean("dropping"),
                StateColumns.instant(row, "next_run_at"),
                StateColumns.json(row, "error_json", RunError.class),
                row.getString("error_json") != null
                        && !OffsetDateTime.MIN.equals(row.getObject("retry_at", OffsetDateTime.class)),
                StateColumns.instant(row, "as_of"),
                row.getString("inconsistency"),
                StateColumns.instant(row, "checked_at"),
                Objects.requireNonNull(StateColumns.instant(row, "created_at")));
    }

    private static Problem unknown(String name) {
        return ProblemCode.NOT_FOUND.because(
                "There is no replication '" + name + "'. PUT " + Replication.path(name) + " declares it.");
    }
}
