package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureSetup;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.basetable.BaseTableCheck;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.ChangedRows;
import dev.tidemark.capture.postgres.PostgresDeltaQuery;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.capture.postgres.ViewDependencies;
import dev.tidemark.capture.trigger.postgres.install.PostgresTriggerPrivileges;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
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

    private final PostgresSource source;
    private final List<String> warnings = new ArrayList<>();

    PostgresTriggerCheck(PostgresSource source) {
        this.source = source;
    }

    static void requireWatchable(Connection connection, String table) throws SQLException {
        if (!Statements.exists(connection, "SELECT WHERE " + TableOids.of(table) + " IS NOT NULL")) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The source no longer has the table " + table + ". Restore it, or define the entity again.");
        }
        List<String> unwatchable = Statements.strings(
                connection, Statements.fill(UNWATCHABLE, Map.of("members", TableOids.members(table))));
        if (!unwatchable.isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because("No trigger can follow " + unwatchable
                    + ": it takes an application's ordinary or partitioned table. For a view, list the tables under it"
                    + " in delta.tables; for anything else use COMPARE or a pointer method.");
        }
    }

    CaptureSetup.Checked check(CapturedEntity draft, Relation relation) {
        Delta delta = new BaseTableCheck(draft, this::find).resolve(relation);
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
        return new CaptureSetup.Checked(delta, warnings);
    }

    private BaseTableCheck.Found find(String typed) {
        String table = source.table(typed).sql();
        return source.call(connection -> {
            requireWatchable(connection, table);
            return new BaseTableCheck.Found(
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
        List<String> publications =
                Statements.strings(connection, "SELECT pubname FROM pg_publication WHERE puballtables ORDER BY 1");
        if (!publications.isEmpty()) {
            warnings.add("The publications " + publications
                    + " are FOR ALL TABLES, so they will include those in the schema " + PostgresLogName.SCHEMA
                    + ". A logical replica that lacks these tables stops: publish tables by name or by schema.");
        }
    }

    private void checkTables(Connection connection, WatchedTables watched) throws SQLException {
        for (String table : watched.tables()) {
            requireWatchable(connection, table);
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
            if (!watched.plain()) {
                compare(ViewDependencies.of(snapshot).tables(), watched.tables());
            }
            List<ChangedRows> changes = new ArrayList<>();
            for (String table : watched.tables()) {
                changes.add(
                        snapshot.call(connection -> ChangedRows.none(connection, table, watched.loggedColumns(table))));
            }
            PostgresDeltaQuery query = new PostgresDeltaQuery(
                    snapshot, new CapturedSubscription(0, "", "", entity, List.of(), List.of()), changes);
            if (query.hasInexactKey()
                    && watched.entries().stream()
                                    .filter(entry -> entry.key() != null)
                                    .count()
                            > 1) {
                warnings.add("The key's type calls different spellings equal. Every table with \"key\" in delta.tables"
                        + " must spell it as the entity does; give any other \"via\" and \"join\" instead.");
            }
            if (readable) {
                try (RowCursor rows = snapshot.copy(
                        query.select(entity.key(), List.of()) + " LIMIT 0", query.columns(entity.key()))) {
                    rows.next();
                }
            }
        }
    }

    private void compare(List<String> read, List<String> listed) {
        List<String> unlisted =
                read.stream().filter(table -> !listed.contains(table)).toList();
        if (!unlisted.isEmpty()) {
            warnings.add("The entity also reads " + unlisted
                    + ". Their changes are not delivered unless delta.tables lists them.");
        }
    }
}
