package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.source.Privilege;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What TRIGGER needs, and whether our user holds it. */
final class MysqlTriggerPrivileges {
    static final String WITHOUT_SUPER =
            "where there is no SUPER, as on RDS, set log_bin_trust_function_creators = 1 instead";

    private static final String NAME = "(\\*|`(?:[^`]|``)*+`|\"(?:[^\"]|\"\")*+\")";
    private static final Pattern GRANT = Pattern.compile("GRANT (.+?) ON " + NAME + "\\." + NAME + " TO ");
    private static final List<String> USING = List.of("SELECT", "INSERT", "UPDATE", "DELETE");

    private final Connection connection;
    private final String account;
    private final List<String> held;

    /** SHOW GRANTS is the only listing that includes active roles. */
    MysqlTriggerPrivileges(Connection connection) throws SQLException {
        this.connection = connection;
        this.account = new MysqlCatalog(connection).account();
        this.held = MysqlSql.strings(connection, "SHOW GRANTS");
    }

    /** TRIGGER is needed even where the DBA installs: without it the server hides whether the triggers are there. */
    List<Privilege> of(List<MysqlChangeLog> logs, boolean installing) throws SQLException {
        List<String> own = installing
                ? Stream.concat(Stream.of("CREATE", "DROP"), USING.stream()).toList()
                : USING;
        Set<Privilege> needed = new LinkedHashSet<>();
        for (MysqlChangeLog log : logs) {
            String schema = log.table().schema();
            needed.add(toWatch(log.table()));
            needed.add(on(own, new MysqlTable(schema, log.name().tableName(), "")));
            needed.add(on(own, new MysqlTable(schema, MysqlHolds.NAME, "")));
        }
        if (installing
                && MysqlSql.strings(connection, "SELECT @@log_bin AND NOT @@log_bin_trust_function_creators")
                        .contains("1")) {
            needed.add(new Privilege(
                    "SUPER",
                    "*.*",
                    holds("SUPER", "", ""),
                    "GRANT SUPER ON *.* TO " + account + " /* " + WITHOUT_SUPER + " */"));
        }
        return List.copyOf(needed);
    }

    /** Whether our user may read and write this table of Tidemark's. */
    boolean mayUse(MysqlTable table) {
        return on(USING, table).held();
    }

    Privilege toWatch(MysqlTable table) {
        return on(List.of("SELECT", "TRIGGER"), table);
    }

    /** A grant with CREATE may name a table that does not exist yet. */
    private Privilege on(List<String> privileges, MysqlTable table) {
        String list = String.join(", ", privileges);
        return new Privilege(
                list,
                table.origin().name(),
                privileges.stream().allMatch(privilege -> holds(privilege, table.schema(), table.name())),
                "GRANT " + list + " ON " + table.sql() + " TO " + account);
    }

    private boolean holds(String privilege, String schema, String table) {
        return held.stream().map(GRANT::matcher).filter(Matcher::lookingAt).anyMatch(grant -> {
            List<String> granted = List.of(grant.group(1).split(", "));
            boolean covers = grant.group(3).equals("*")
                    ? grant.group(2).equals("*")
                            || (!schema.isEmpty() && schema.matches(wildcards(unquoted(grant.group(2)))))
                    : unquoted(grant.group(2)).equals(schema)
                            && unquoted(grant.group(3)).equals(table);
            return covers && (granted.contains(privilege) || granted.contains("ALL PRIVILEGES"));
        });
    }

    /** A grant on a whole database names it as a LIKE pattern. */
    private static String wildcards(String like) {
        return Pattern.compile("\\\\?(.)")
                .matcher(like)
                .results()
                .map(part -> switch (part.group()) {
                    case "%" -> ".*";
                    case "_" -> ".";
                    default -> Pattern.quote(part.group(1));
                })
                .collect(Collectors.joining());
    }

    private static String unquoted(String name) {
        String quote = name.substring(0, 1);
        return name.substring(1, name.length() - 1).replace(quote + quote, quote);
    }
}
