package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureSetup;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.basetable.BaseTableCheck;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.PostgresViewTracer;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.capture.postgres.TablePrivileges;
import dev.tidemark.capture.postgres.WatchedTableCheck;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.install.PostgresTriggerPrivileges;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.capture.trigger.postgres.schema.PublicationGuard;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.postgres.PostgresSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Checks an entity's definition, and changes nothing. */
final class PostgresTriggerCheck {

    private static final String PRESENT = TableOids.query("SELECT WHERE {table} IS NOT NULL");

    private static final String UNWATCHABLE = TableOids.query("""
            SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class
            WHERE oid = ANY ({members}) AND (relkind NOT IN ('r', 'p') OR oid < 16384 OR relnamespace::regnamespace::text = 'tidemark_capture')
            ORDER BY 1""");

    /** A virtual column is not computed when triggers fire, so they would log NULL for it. */
    private static final String VIRTUAL = TableOids.query("""
            SELECT attname FROM pg_attribute
            WHERE attrelid = ANY ({members}) AND attgenerated = 'v' AND attname = ANY ((SELECT ?::text[])::text[])""");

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
                    connection, VIRTUAL, table, watched.loggedColumns(table).toArray(String[]::new));
            if (!virtual.isEmpty()) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "The column '" + virtual.get(0) + "' of " + table
                                + " is virtual, and a trigger cannot read it. Use another column as the key or in the join, make it STORED, or use COMPARE.");
            }
        }
    }

    private static void requireWatchable(Connection connection, String table) throws SQLException {
        if (!Statements.exists(connection, PRESENT, table)) {
            throw BaseTableProblems.missingTable(table);
        }
        List<String> unwatchable = Statements.strings(connection, UNWATCHABLE, table);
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
            warnings.add(TablePrivileges.explain(toGrant, entity));
        }
        WatchedTableCheck.tryDelta(
                entity, theirs.stream().map(Privilege::privilege).noneMatch(Set.of("USAGE", "SELECT")::contains));
        return new CaptureSetup.Checked(
                delta, warnings, watched.plain() ? List.of() : List.of(TriggerProblems.VIEW_BLIND_SPOT));
    }

    private BaseTableCheck.KnownTable find(String typed) {
        BaseTableCheck.KnownTable table = WatchedTableCheck.find(source, typed);
        return source.call(connection -> {
            requireWatchable(connection, table.name());
            return table;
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
        warnings.addAll(WatchedTableCheck.missingIndexes(connection, watched));
    }
}
