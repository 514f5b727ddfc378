package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CaptureSetup;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.basetable.BaseTableCheck;
import dev.tidemark.capture.basetable.WatchedTables;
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
                .resolve(relation);
        CapturedEntity entity =
                new CapturedEntity(draft.installation(), draft.name(), source, draft.origin(), draft.key(), delta);
        return new CaptureSetup.Checked(delta, source.callAsGranted(connection -> warnings(connection, entity)));
    }

    private static BaseTableCheck.Found find(Connection connection, String typed) throws SQLException {
        MysqlCatalog catalog = new MysqlCatalog(connection);
        MysqlTable table = catalog.find(typed);
        MysqlChangeLog.requireWatchable(table);
        return new BaseTableCheck.Found(
                table.origin().name(), Column.names(catalog.describe(table).columns()));
    }

    private static List<String> warnings(Connection connection, CapturedEntity entity) throws SQLException {
        List<MysqlChangeLog> logs = MysqlChangeLog.of(connection, WatchedTables.of(entity));
        List<String> warnings = new ArrayList<>(
                List.of(
                        "TRUNCATE, and dropping or exchanging a partition, fire no"
                                + " trigger in MySQL and MariaDB, so subscriptions need a reinit after one. Use DELETE instead, or COMPARE."));
        warnings.addAll(new MysqlBlindSpots(connection, entity).warnings(logs));
        boolean installing = entity.source().settings().install() == ConnectionSettings.Install.AUTO;
        List<String> grants = new MysqlTriggerPrivileges(connection)
                .of(logs, installing).stream()
                        .filter(privilege -> !privilege.held())
                        .map(Privilege::grant)
                        .toList();
        if (installing && !grants.isEmpty()) {
            warnings.add("The triggers cannot be installed yet. Have the DBA run " + String.join("; ", grants)
                    + ", or set install=MANUAL and have the DBA run the entity's capture-script.");
        }
        return warnings;
    }
}
