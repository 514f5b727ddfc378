package dev.tidemark.capture.trigger.postgres.install;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TablePrivileges;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHolds;
import dev.tidemark.capture.trigger.postgres.schema.CaptureDdl;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.capture.trigger.postgres.schema.PublicationGuard;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The DDL as a script for a DBA. */
public final class PostgresDbaScript {

    private static final String INSTALL = """
            -- Installs Tidemark's triggers for the entity %s (format %s).
            -- Run it as the owner of the tables. Each table is one transaction, which gives up rather than keep writers
            -- waiting. Running it again is safe: it repairs what is broken, and covers new partitions.
            """;

    private static final String REMOVE = """
            -- Removes Tidemark's triggers for the entity %s. Drop its subscriptions first, or they wait for new ones.
            -- A log that other entities or installations still hold stays. Running it again is safe.
            """;

    private static final String FORGET = """
            BEGIN
              IF to_regclass('tidemark_capture.hold') IS NOT NULL THEN
                DELETE FROM tidemark_capture.hold WHERE log = '{name}' AND installation = {installation} AND entity = {entity};
              END IF;
            END
            """;

    private final Connection connection;
    private final CapturedEntity entity;
    private final TriggerSettings settings;
    private final WatchedTables watched;

    public PostgresDbaScript(Connection connection, CapturedEntity entity, TriggerSettings settings) {
        this.connection = connection;
        this.entity = entity;
        this.settings = settings;
        this.watched = WatchedTables.of(entity);
    }

    public String install() throws SQLException {
        String role = TablePrivileges.role(connection);
        return INSTALL.formatted(entity.name(), PostgresChangeLog.FORMAT)
                + Statements.join(
                        PostgresChangeLog.of(connection, watched),
                        "",
                        log -> transaction(PublicationGuard.statement(log, settings)
                                + CaptureDdl.install(log, true, settings.truncateLimit(), settings.lockTimeout()) + "\n"
                                + CaptureDdl.grants(log.name(), role)));
    }

    public String remove() throws SQLException {
        Map<String, String> owner = Map.of(
                "installation", PostgresSql.text(entity.installation()), "entity", PostgresSql.text(entity.name()));
        return REMOVE.formatted(entity.name())
                + Statements.join(
                        logsToRemove(),
                        "",
                        log -> transaction("DO " + Statements.dollarQuoted("forget", log.fill(FORGET, owner)) + ";\n"
                                + CaptureDdl.remove(log, settings.lockTimeout())))
                + transaction(CaptureDdl.removeRegistry());
    }

    /** Those that the install script would make, and those made for a key that has been renamed or retyped since. */
    private Set<PostgresLogName> logsToRemove() throws SQLException {
        Set<PostgresLogName> logs = new LinkedHashSet<>();
        for (String table : watched.tables()) {
            List<String> columns = watched.loggedColumns(table);
            List<BaseColumn> present = BaseColumn.of(connection, table);
            if (present.stream().map(BaseColumn::name).toList().containsAll(columns)) {
                logs.add(PostgresChangeLog.of(table, columns, present).name());
            }
            if (PostgresHolds.areKept(connection)) {
                String installed =
                        "SELECT name FROM tidemark_capture.change_log WHERE source_table = ? AND source_columns = ?::text[] ORDER BY 1";
                Statements.strings(connection, installed, table, columns.toArray(String[]::new))
                        .forEach(name -> logs.add(new PostgresLogName(name)));
            }
        }
        return logs;
    }

    private static String transaction(String statements) {
        return "\nBEGIN ISOLATION LEVEL READ COMMITTED;\n" + CaptureDdl.LOCK + statements + "COMMIT;\n";
    }
}
