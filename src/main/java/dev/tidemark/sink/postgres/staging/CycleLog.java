package dev.tidemark.sink.postgres.staging;

import dev.tidemark.input.Json;
import dev.tidemark.sink.postgres.SignsOfLife;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An area's cycles and parameters, which lie in its own schema so that they commit, and are restored, with its rows.
 *
 * <p>Two locks order all work. Whatever changes the log holds the log's lock, and processing shares it. Applying a
 * run shares the rows' lock, which a cycle takes once, to wait for those runs before it opens.
 */
final class CycleLog {
    private static final int CYCLES_KEPT = 10_000;

    private final WarehouseSession session;
    private final StagingArea area;
    private final TableName cycles;
    private final TableName parameters;

    CycleLog(WarehouseSession session, StagingArea area) {
        this.session = session;
        this.area = area;
        this.cycles = area.cycles();
        this.parameters = area.table(TargetSql.OWN_PREFIX + "parameters");
    }

    /** Takes the log for changing, and creates what is missing of it. */
    CycleLog lock() {
        session.lock(cycles);
        claim();
        if (!exists()) {
            WarehouseCatalog.ensure(session, cycles, """
                    number integer PRIMARY KEY, status text NOT NULL, idempotency_key text UNIQUE,
                    started_at timestamptz NOT NULL, replicated_at timestamptz,
                    ended_at timestamptz, runs json NOT NULL DEFAULT '[]', error json
                    """);
            WarehouseCatalog.ensure(session, parameters, """
                    source text PRIMARY KEY, extraction_count integer NOT NULL,
                    time_cut_off timestamptz NOT NULL DEFAULT 'epoch', time_cut_off_prev timestamptz NOT NULL DEFAULT 'epoch',
                    time_window interval GENERATED ALWAYS AS (time_cut_off - time_cut_off_prev) STORED
                    """);
            publish();
        }
        return this;
    }

    private void claim() {
        new SignsOfLife(session, area.schema()).claim(cycles);
    }

    private boolean exists() {
        return session.has(cycles) && session.has(parameters);
    }

    /** Whether the area is this installation's to work on, and not a living relative's. */
    boolean isOurs() {
        return new SignsOfLife(session, area.schema()).tryClaim(cycles);
    }

    /** The cycle whose ETL is at work. It does not end before this transaction does. */
    Optional<Cycle> keepOpenCycle() {
        session.lockShared(cycles);
        claim();
        return openCycle();
    }

    /** The cycle whose ETL is at work. If there is none, none opens before this transaction ends. */
    Optional<Cycle> keepCyclesFromOpening() {
        session.lockShared(parameters);
        return openCycle();
    }

    Optional<Cycle> replicating() {
        return latest().filter(cycle -> cycle.status() == Cycle.Status.REPLICATING);
    }

    Optional<Cycle> latest() {
        return newestFirst(Integer.MAX_VALUE, 1).stream().findFirst();
    }

    List<Cycle> newestFirst(int before, int limit) {
        return select("number < ? ORDER BY number DESC LIMIT ?", before, limit);
    }

    Optional<Cycle> find(int number) {
        return select("number = ?", number).stream().findFirst();
    }

    Optional<Cycle> findByKey(String idempotencyKey) {
        return select("idempotency_key = ?", idempotencyKey).stream().findFirst();
    }

    List<StagingParameters> parameters() {
        if (!exists()) {
            return List.of();
        }
        return session.query(
                "SELECT * FROM " + parameters + " ORDER BY source",
                (row, n) -> new StagingParameters(
                        row.getString("source"),
                        row.getInt("extraction_count"),
                        Objects.requireNonNull(WarehouseSession.instant(row, "time_cut_off")),
                        Objects.requireNonNull(WarehouseSession.instant(row, "time_cut_off_prev"))));
    }

    /** The cut-off of the last cycle that completed. */
    Instant previousCutOff(String source) {
        return parameters().stream()
                .filter(window -> window.connection().equals(source))
                .map(StagingParameters::timeCutOffPrev)
                .findFirst()
                .orElse(Instant.EPOCH);
    }

    void addSource(String source) {
        insertSource(source);
        publish();
    }

    /** @param sources those of the area's tables now; the others' parameters go */
    Cycle start(Set<String> sources, @Nullable String idempotencyKey, Instant now) {
        int number = extractionCount() + 1;
        session.execute("UPDATE " + cycles + " SET idempotency_key = NULL WHERE idempotency_key = ?", idempotencyKey);
        session.execute(
                "INSERT INTO " + cycles
                        + " (number, status, idempotency_key, started_at) VALUES (?, 'REPLICATING', ?, ?)",
                number,
                idempotencyKey,
                now.atOffset(ZoneOffset.UTC));
        session.execute("DELETE FROM " + cycles + " WHERE number <= ?", number - CYCLES_KEPT);
        session.execute("DELETE FROM " + parameters + " WHERE source <> ALL (?::text[])", (Object)
                sources.toArray(String[]::new));
        sources.forEach(this::insertSource);
        session.execute("UPDATE " + parameters + " SET extraction_count = ?", number);
        publish();
        return find(number).orElseThrow();
    }

    /**
     * The cut-offs are read behind the last apply, so the window holds every staged row. They lie at least a
     * microsecond past the previous ones, where raised logmarkers are.
     */
    void open(int number, List<Cycle.Replicated> runs, Set<String> sources, Function<String, Instant> clockOf) {
        session.lock(parameters);
        for (String source : sources) {
            session.execute("""
                    UPDATE %s SET time_cut_off = greatest(%s, time_cut_off, time_cut_off_prev + interval '1 microsecond')
                    WHERE source = ?
                    """.formatted(parameters, TargetSql.literal(clockOf.apply(source))), source);
        }
        session.execute(
                "UPDATE " + cycles
                        + " SET status = 'OPEN', replicated_at = clock_timestamp(), runs = ?::json WHERE number = ?",
                Json.write(runs),
                number);
        publish();
    }

    /** @param unprocessed how many rows the ETL has left in each table */
    void complete(int number, Map<String, Long> unprocessed) {
        List<Cycle.Replicated> runs = find(number).orElseThrow().runs().stream()
                .map(run -> run.leaving(unprocessed.getOrDefault(run.table(), 0L)))
                .toList();
        session.execute("UPDATE " + cycles + " SET runs = ?::json WHERE number = ?", Json.write(runs), number);
        end(number, Cycle.Status.COMPLETE, null);
        session.execute("UPDATE " + parameters + " SET time_cut_off_prev = time_cut_off");
        publish();
    }

    void fail(int number, Cycle.@Nullable Failure error) {
        end(number, Cycle.Status.FAILED, error);
    }

    private void end(int number, Cycle.Status status, Cycle.@Nullable Failure error) {
        session.execute(
                "UPDATE " + cycles + " SET status = ?, ended_at = clock_timestamp(), error = ?::json WHERE number = ?",
                status.name(),
                error == null ? null : Json.write(error),
                number);
    }

    private Optional<Cycle> openCycle() {
        return latest().filter(cycle -> cycle.status() == Cycle.Status.OPEN);
    }

    private int extractionCount() {
        return latest().map(Cycle::number).orElse(0);
    }

    private void insertSource(String source) {
        session.execute(
                "INSERT INTO " + parameters + " VALUES (?, ?) ON CONFLICT DO NOTHING", source, extractionCount());
    }

    private void publish() {
        ProcessRow.define(session, area, parameters());
    }

    private List<Cycle> select(String condition, Object... arguments) {
        if (!session.has(cycles)) {
            return List.of();
        }
        return session.query("SELECT * FROM " + cycles + " WHERE " + condition, (row, n) -> cycle(row), arguments);
    }

    private static Cycle cycle(ResultSet row) throws SQLException {
        String error = row.getString("error");
        return new Cycle(
                row.getInt("number"),
                Cycle.Status.valueOf(row.getString("status")),
                Objects.requireNonNull(WarehouseSession.instant(row, "started_at")),
                WarehouseSession.instant(row, "replicated_at"),
                WarehouseSession.instant(row, "ended_at"),
                List.of(Json.read(row.getString("runs"), Cycle.Replicated[].class)),
                error == null ? null : Json.read(error, Cycle.Failure.class));
    }
}
