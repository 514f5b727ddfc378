package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CaptureSetup;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.basetable.BaseTableCheck;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.rows.Column;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Checks an entity's definition, and changes nothing. */
final class MysqlTriggerCheck {

    private MysqlTriggerCheck() {}

    static CaptureSetup.Checked check(MysqlSource source, CapturedEntity draft, Relation relation) {
        Delta delta = new BaseTableCheck(draft, typed -> source.call(connection -> find(connection, typed)))
                .resolve(relation, () -> MysqlViewTracer.of(source, draft.origin(), draft.key()));
        CapturedEntity entity =
                new CapturedEntity(draft.installation(), draft.name(), source, draft.origin(), draft.key(), delta);
        return source.callAsGranted(connection -> {
            WatchedTables watched = WatchedTables.of(entity);
            List<MysqlChangeLog> logs = MysqlChangeLog.of(connection, watched);
            List<String> blindSpots = new ArrayList<>(List.of(MysqlBlindSpots.ALWAYS));
            blindSpots.addAll(new MysqlBlindSpots(connection, entity).present(logs));
            if (!watched.plain()) {
                blindSpots.add(TriggerProblems.VIEW_BLIND_SPOT);
            }
            boolean installing = source.settings().install() == ConnectionSettings.Install.AUTO;
            return new CaptureSetup.Checked(
                    delta, installing ? missingGrants(connection, logs) : List.of(), blindSpots);
        });
    }

    private static BaseTableCheck.KnownTable find(Connection connection, String typed) throws SQLException {
        MysqlCatalog catalog = new MysqlCatalog(connection);
        MysqlTable table = catalog.find(typed);
        MysqlChangeLog.requireWatchable(table);
        return new BaseTableCheck.KnownTable(
                table.origin().name(), Column.names(catalog.describe(table).columns()));
    }

    private static List<String> missingGrants(Connection connection, List<MysqlChangeLog> logs) throws SQLException {
        List<String> grants = new MysqlTriggerPrivileges(connection)
                .of(logs, true).stream()
                        .filter(privilege -> !privilege.held())
                        .map(Privilege::grant)
                        .toList();
        return grants.isEmpty()
                ? List.of()
                : List.of("The triggers cannot be installed yet. Have the DBA run " + String.join("; ", grants)
                        + ", or set install=MANUAL and have the DBA run the entity's capture-script.");
    }
}
