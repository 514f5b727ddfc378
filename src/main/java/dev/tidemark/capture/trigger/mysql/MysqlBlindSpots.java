package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The changes to an entity that fire no trigger. The comparison finds them; where it is off, runs warn of them. */
record MysqlBlindSpots(Connection connection, CapturedEntity entity) {
    /** It holds for every table: a foreign key can come at any time, and without PROCESS not even a replica shows. */
    static final String ALWAYS =
            "In MySQL and MariaDB no trigger fires for a cascading foreign key, for rows that replication applies, or for rows that ALTER TABLE changes.";

    private static final String CASCADES = """
            SELECT CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS
            WHERE CONSTRAINT_SCHEMA = %s AND TABLE_NAME = %s
              AND (DELETE_RULE IN ('CASCADE', 'SET NULL') OR UPDATE_RULE IN ('CASCADE', 'SET NULL'))
            ORDER BY 1""";

    /** MariaDB shows a foreign key's rules only to a user with more than SELECT, but its columns to any. */
    private static final String UNKNOWN_RULES = """
            SELECT DISTINCT CONSTRAINT_NAME FROM information_schema.KEY_COLUMN_USAGE
            WHERE TABLE_SCHEMA = %1$s AND TABLE_NAME = %2$s AND REFERENCED_TABLE_NAME IS NOT NULL
              AND NOT EXISTS (SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS
                              WHERE CONSTRAINT_SCHEMA = %1$s AND TABLE_NAME = %2$s)
            ORDER BY 1""";

    /** Those that apply to the source as it is now. */
    List<String> present(List<MysqlChangeLog> logs) throws SQLException {
        List<String> spots = new ArrayList<>();
        for (Privilege privilege : privileges()) {
            if (!privilege.held()) {
                spots.add((privilege.privilege().equals("PROCESS")
                                ? "A TRUNCATE, or a partition that is dropped or exchanged,"
                                : "A change to the view's definition")
                        + " goes unnoticed without " + privilege.grant() + ".");
            }
        }
        for (MysqlChangeLog log : logs) {
            Object[] table = {
                MysqlSql.text(log.table().schema()), MysqlSql.text(log.table().name())
            };
            List<String> keys = new ArrayList<>(MysqlSql.strings(connection, CASCADES.formatted(table)));
            keys.addAll(MysqlSql.strings(connection, UNKNOWN_RULES.formatted(table)));
            if (!keys.isEmpty()) {
                spots.add("The foreign keys " + keys + " may change "
                        + log.table().origin().name()
                        + " by ON DELETE CASCADE, ON UPDATE CASCADE or SET NULL, which fire no trigger.");
            }
        }
        if (new MysqlCatalog(connection).isReplica()) {
            spots.add("The source is a replica or a cluster node, and replicated rows fire no trigger.");
        }
        return spots;
    }

    /** Capture works without these, but notices less. */
    List<Privilege> privileges() throws SQLException {
        MysqlCatalog catalog = new MysqlCatalog(connection);
        List<Privilege> privileges = new ArrayList<>(List.of(catalog.process()));
        Optional<MysqlTable> view = view();
        if (view.isPresent()) {
            privileges.add(new Privilege(
                    "SHOW VIEW",
                    view.get().origin().name(),
                    !digest(view.get()).isEmpty(),
                    "GRANT SELECT, SHOW VIEW ON " + view.get().sql() + " TO " + catalog.account()));
        }
        return privileges;
    }

    /** Empty unless the entity is a view whose definition our user may see. */
    String viewDigest() throws SQLException {
        Optional<MysqlTable> view = view();
        return view.isPresent() ? digest(view.get()) : "";
    }

    private Optional<MysqlTable> view() throws SQLException {
        return entity.origin() instanceof Origin.Table named
                ? new MysqlCatalog(connection).exactly(named.name()).filter(MysqlTable::isView)
                : Optional.empty();
    }

    /** Empty without the SHOW VIEW privilege. */
    static String definition(Connection connection, MysqlTable view) throws SQLException {
        return String.join(
                "",
                MysqlSql.strings(
                        connection,
                        "SELECT COALESCE(VIEW_DEFINITION, '') FROM information_schema.VIEWS WHERE "
                                + view.asCondition()));
    }

    private String digest(MysqlTable view) throws SQLException {
        String definition = definition(connection, view);
        return definition.isEmpty()
                ? ""
                : UUID.nameUUIDFromBytes(definition.getBytes(StandardCharsets.UTF_8))
                        .toString();
    }
}
