package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureSetup;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.basetable.BaseTableCheck;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.ChangedRows;
import dev.tidemark.capture.postgres.PostgresDeltaQuery;
import dev.tidemark.capture.postgres.PostgresViewTracer;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.install.PostgresTriggerPrivileges;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.capture.trigger.postgres.schema.PublicationGuard;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** Checks an entity's definition, and changes nothing. */
final class PostgresTriggerCheck {

    private static final String UNWATCHABLE = """
            SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class
            WHERE oid = ANY ({members}) AND (relkind NOT IN ('r', 'p') OR oid < 16384 OR relnamespace::regnamespace::text = 'tidemark_capture')
            ORDER BY 1""";

    private static final String INDEXED = """
            SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
            WHERE indrelid = {table} AND indisvalid AND attname = ANY (?::text[])""";

    /** A virtual column is not computed when triggers fire, so they would log NULL for it. */
    private static final String VIRTUAL = """
            SELECT attname FROM pg_attribute
            WHERE attrelid = ANY ({members}) AND attgenerated = 'v' AND attname = ANY (?::text[])""";

    private final PostgresSource source;
    private final TriggerSettings settings;
    private final List<String> warnings = new ArrayList<>();

    PostgresTriggerCheck(PostgresSource source, TriggerSettings settings) {
        this.source = source;
        this.settings = settings;
    }

    static void requireWatchable(Connection connection, WatchedTables watched) throws SQLException {
        for (String table : watched.tables()) {
            requireWatchable(connection, table);
            List<String> virtual = Statements.strings(
                    connection, Statements.fill(VIRTUAL, Map.of("members", TableOids.members(table))), (Object)
                            watched.loggedColumns(table).toArray(String[]::new));
            if (!virtual.isEmpty()) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "The column '" + virtual.get(0) + "' of " + table
                                + " is virtual, and a trigger cannot read it. Use another column as the key or in the join, make it STORED, or use COMPARE.");
            }
        }
    }

    private static void requireWatchable(Connection connection, String table) throws SQLException {
        if (!Statements.exists(connection, "SELECT WHERE " + TableOids.of(table) + " IS NOT NULL")) {
            throw BaseTableProblems.missingTable(table);
        }
        List<String> unwatchable = Statements.strings(
                connection, Statements.fill(UNWATCHABLE, Map.of("members", TableOids.members(table))));
        if (!unwatchable.isEmpty()) {
            throw TriggerProblems.unwatchable(unwatchable.toString(), "ordinary or partitioned");
        }
    }

    CaptureSetup.Checked check(CapturedEntity draft, Relation relation) {
        Delta delta = new BaseTableCheck(draft, this::find)
                .resolve(relation, () -> PostgresViewTracer.of(source, draft.origin(), draft.key()));
        CapturedEntity entity =
                new CapturedEntity(draft.installation(), draft.name(), source, draft.origin(), draft.key(), delta);
        WatchedTables watched = WatchedTables.of(entity);
        List<Privilege> missing = source.call(connection -> {
            checkServer(connection);
            checkTables(connection, watched);
            return new PostgresTriggerPrivileges(connection, source).missing(watched);
        });
        // The DBA's script grants what is needed on our own schema.
        boolean manual = source.settings().install() == ConnectionSettings.Install.MANUAL;
        List<Privilege> theirs = missing.stream()
                .filter(privilege -> !privilege.object().startsWith(PostgresLogName.SCHEMA))
                .toList();
        List<Privilege> toGrant = manual ? theirs : missing;
        if (!toGrant.isEmpty()) {
            warnings.add(PostgresTriggerPrivileges.explain(toGrant, entity));
        }
        tryDelta(
                entity,
                watched,
                theirs.stream().map(Privilege::privilege).noneMatch(Set.of("USAGE", "SELECT")::contains));
        return new CaptureSetup.Checked(
                delta, warnings, watched.plain() ? List.of() : List.of(TriggerProblems.VIEW_BLIND_SPOT));
    }

    private BaseTableCheck.KnownTable find(String typed) {
        String table = source.table(typed).sql();
        return source.call(connection -> {
            requireWatchable(connection, table);
            return new BaseTableCheck.KnownTable(
                    table,
                    BaseColumn.of(connection, table).stream()
                            .map(BaseColumn::name)
                            .toList());
        });
    }

    private void checkServer(Connection connection) throws SQLException {
        if (Statements.isStandby(connection)) {
            throw ProblemCode.INVALID_DEFINITION.because("The connection '" + source.name()
                    + "' is to a standby, and TRIGGER writes to its source. Connect to the primary, or use COMPARE.");
        }
    }

    private void checkTables(Connection connection, WatchedTables watched) throws SQLException {
        requireWatchable(connection, watched);
        for (PostgresChangeLog log : PostgresChangeLog.of(connection, watched)) {
            PublicationGuard.requireHarmless(connection, log, settings);
        }
        for (DeltaSpec.BaseTable entry : watched.entries()) {
            String searched = Objects.requireNonNullElse(entry.via(), entry.table());
            Collection<String> by = entry.join() != null
                    ? entry.join().keySet()
                    : Objects.requireNonNull(entry.key()).values();
            if (!Statements.exists(
                    connection, Statements.fill(INDEXED, Map.of("table", TableOids.of(searched))), (Object)
                            by.toArray(String[]::new))) {
                warnings.add(searched + " has no index that starts with one of " + new TreeSet<>(by)
                        + ", so even a small delta reads all of it.");
            }
        }
    }

    /** Plans the delta's query, so that columns that cannot be compared show now, not with the first change. */
    private void tryDelta(CapturedEntity entity, WatchedTables watched, boolean readable) {
        try (PostgresSnapshot snapshot = source.snapshot(entity.origin(), new Cancellation())) {

            List<ChangedRows> changes = new ArrayList<>();
            for (String table : watched.tables()) {
                changes.add(
                        snapshot.call(connection -> ChangedRows.none(connection, table, watched.loggedColumns(table))));
            }
            PostgresDeltaQuery query = new PostgresDeltaQuery(
                    snapshot, new CapturedSubscription(0, "", "", entity, List.of(), List.of()), changes);

            if (readable) {
                try (RowCursor rows = snapshot.copy(
                        query.select(entity.key(), List.of()) + " LIMIT 0", query.columns(entity.key()))) {
                    rows.next();
                }
            }
        }
    }
}
