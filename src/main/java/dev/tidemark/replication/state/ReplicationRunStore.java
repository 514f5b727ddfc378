package dev.tidemark.replication.state;

import dev.tidemark.definition.installation.Installation;
import dev.tidemark.engine.run.RunError;
import dev.tidemark.engine.run.RunSettings;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The runs of the replications. One is RUNNING at most, and at most one more waits behind it as PREPARING. */
@Repository
public class ReplicationRunStore {
    private static final String OPEN = "confirmed_at IS NULL AND status IN ('PREPARING', 'RUNNING')";

    private final JdbcClient state;
    private final Installation installation;
    private final RunSettings settings;
    private final Clock clock;

    ReplicationRunStore(JdbcClient state, Installation installation, RunSettings settings, Clock clock) {
        this.state = state;
        this.installation = installation;
        this.settings = settings;
        this.clock = clock;
    }

    public ReplicationRun get(String replication, long number) {
        return select(replication, "number = ?", number).stream()
                .findFirst()
                .orElseThrow(() -> ProblemCode.NOT_FOUND.because("The replication '" + replication + "' has no run "
                        + number + ". GET " + Replication.path(replication) + "/runs lists them."));
    }

    public List<ReplicationRun> newestFirst(String replication, long before, int limit) {
        return select(replication, "number < ? ORDER BY number DESC LIMIT ?", before, limit);
    }

    public Optional<ReplicationRun> newest(String replication) {
        return newestFirst(replication, Long.MAX_VALUE, 1).stream().findFirst();
    }

    public Optional<ReplicationRun> newestWithRows(String replication) {
        return select(
                        replication,
                        "number = (SELECT max(number) FROM replication_part WHERE replication = ?)",
                        replication)
                .stream()
                .findFirst();
    }

    /** The oldest first. */
    public List<ReplicationRun> open(String replication) {
        return select(replication, OPEN + " ORDER BY number");
    }

    public List<Long> unconfirmed(String replication) {
        return state.sql(
                        "SELECT number FROM replication_run WHERE replication = ? AND confirmed_at IS NULL AND status = 'COMPLETE' ORDER BY number")
                .param(replication)
                .query((row, n) -> row.getLong(1))
                .list();
    }

    /** The run that has yet to begin, and so will see all that is committed now. The replication is locked. */
    public ReplicationRun queue(String replication) {
        long number = select(replication, OPEN + " AND status = 'PREPARING'").stream()
                .findFirst()
                .map(ReplicationRun::number)
                .orElseGet(() -> add(replication));

        return get(replication, number);
    }

    public Optional<ReplicationRun> ofKey(String replication, String key) {
        return select(
                        replication,
                        "number = (SELECT number FROM replication_key WHERE replication = ? AND key = ?)",
                        replication,
                        key)
                .stream()
                .findFirst();
    }

    public void bind(String key, ReplicationRun run) {
        state.sql(
                        "INSERT INTO replication_key VALUES (?, ?, ?) ON CONFLICT (replication, key) DO UPDATE SET number = excluded.number")
                .params(run.replication(), key, run.number())
                .update();
    }

    public void askToVerify(ReplicationRun run, boolean repair) {
        update(run.replication(), run.number(), "verifies = true, repairs = repairs OR ?", repair);
    }

    /** Keeps what a comparison found while its run goes on to repair that. */
    public void found(ReplicationRun run, Verification verification) {
        update(run.replication(), run.number(), "verification_json = ?", Json.write(verification));
    }

    public void begin(ReplicationRun run) {
        update(run.replication(), run.number(), "status = 'RUNNING'");
    }

    public void complete(
            ReplicationRun run,
            Instant asOf,
            @Nullable String inconsistency,
            Collection<String> leftOut,
            @Nullable Verification verification) {
        update(
                run.replication(),
                run.number(),
                "status = 'COMPLETE', ended_at = ?, as_of = ?, inconsistency = ?, left_out = ?::text[], verification_json = ?",
                now(),
                StateColumns.time(asOf),
                inconsistency,
                leftOut.toArray(String[]::new),
                verification == null ? null : Json.write(verification));
    }

    public void fail(ReplicationRun run, Problem problem) {
        update(
                run.replication(),
                run.number(),
                "status = 'FAILED', ended_at = ?, error_json = ?",
                now(),
                StateColumns.error(problem));
    }

    public void confirm(ReplicationRun run) {
        update(run.replication(), run.number(), "confirmed_at = coalesce(confirmed_at, ?)", now());
    }

    /** Failed runs count too: a target gets their parts with the next run that succeeds. */
    public void confirmThrough(String replication, long number) {
        state.sql(
                        "UPDATE replication_run SET confirmed_at = ? WHERE replication = ? AND number <= ? AND confirmed_at IS NULL")
                .params(now(), replication, number)
                .update();
    }

    /** A run's parts go with the records of its subscriptions' runs, so one without parts has nothing left to show. */
    public void forgetOld(String replication) {
        state.sql("""
        DELETE FROM replication_run r
        WHERE replication = ? AND ended_at < ? AND (confirmed_at IS NOT NULL OR status = 'FAILED')
          AND NOT EXISTS (SELECT FROM replication_part p WHERE (p.replication, p.number) = (r.replication, r.number))""").params(replication, now().minus(settings.emptyHistory())).update();
    }

    private long add(String replication) {
        installation.requireSettled();
        return state.sql("""
        WITH counted AS (
          INSERT INTO replication_counter SELECT ?, first_run FROM installation
          ON CONFLICT (replication) DO UPDATE SET last_number = greatest(replication_counter.last_number + 1, excluded.last_number)
          RETURNING *)
        INSERT INTO replication_run (replication, number, created_at) SELECT replication, last_number, ? FROM counted RETURNING number""").params(replication, now()).query(Long.class).single();
    }

    private OffsetDateTime now() {
        return clock.instant().atOffset(ZoneOffset.UTC);
    }

    private void update(String replication, long number, String assignments, @Nullable Object... values) {
        state.sql("UPDATE replication_run SET " + assignments + " WHERE replication = ? AND number = ?")
                .params(values)
                .params(replication, number)
                .update();
    }

    private List<ReplicationRun> select(String replication, String condition, Object... values) {
        return state.sql("SELECT * FROM replication_run WHERE replication = ? AND " + condition)
                .param(replication)
                .params(values)
                .query(ReplicationRunStore::run)
                .list();
    }

    private static ReplicationRun run(ResultSet row, int index) throws SQLException {
        return new ReplicationRun(
                row.getString("replication"),
                row.getLong("number"),
                RunStatus.valueOf(row.getString("status")),
                row.getBoolean("verifies"),
                row.getBoolean("repairs"),
                StateColumns.instant(row, "as_of"),
                row.getString("inconsistency"),
                Objects.requireNonNull(StateColumns.texts(row, "left_out")),
                StateColumns.json(row, "verification_json", Verification.class),
                StateColumns.json(row, "error_json", RunError.class),
                Objects.requireNonNull(StateColumns.instant(row, "created_at")),
                StateColumns.instant(row, "ended_at"),
                StateColumns.instant(row, "confirmed_at"));
    }
}
