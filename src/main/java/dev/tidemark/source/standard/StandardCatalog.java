package dev.tidemark.source.standard;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.MissingTable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a driver's metadata tells of the connection's own database. */
record StandardCatalog(Connection connection, StandardDialect dialect) {
    private static final String PART = "(\"(?:[^\"]|\"\")++\"|\\[[^\\]]++]|`[^`]++`|[^\".]+)";
    private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);
    private static final Pattern NO_TABLE = Pattern.compile("SYSTEM|INDEX|SEQUENCE|TEMPORARY|TYPE");
    private static final Pattern SYSTEM_SCHEMA =
            Pattern.compile("(?i)information_schema|_sys_.*|sys(cat|ibm.*|stat|tools)?|(ctx|md|wm)sys|xdb");

    /** The table that a user means by this name: an exact match first, and one in the user's own schema first. */
    StandardTable find(String typed) throws SQLException {
        Matcher parts = NAME.matcher(typed.strip());
        if (!parts.matches()) {
            throw new MissingTable(typed);
        }
        String schema = parts.group(1) == null ? null : unquoted(parts.group(1));
        String name = unquoted(parts.group(2));
        String home = schema == null ? ownSchema() : schema;
        Optional<StandardTable> exact = exactly(home, name);
        if (exact.isPresent()) {
            return exact.get();
        }
        List<StandardTable> similar = tables(null, "%").stream()
                .filter(table -> table.name().equalsIgnoreCase(name)
                        && (schema == null || table.schema().equalsIgnoreCase(schema)))
                .toList();
        List<StandardTable> near =
                similar.stream().filter(table -> table.schema().equals(home)).toList();
        List<StandardTable> best = near.isEmpty() ? similar : near;
        if (best.size() > 1) {
            throw ProblemCode.INVALID_DEFINITION.because("'" + typed + "' could be any of "
                    + best.stream().map(table -> table.origin().name()).sorted().toList()
                    + ". Spell it exactly, with its schema.");
        }
        return best.stream().findFirst().orElseThrow(() -> new MissingTable(typed));
    }

    /** For a stored name, which must never come to mean another table. */
    StandardTable stored(String name) throws SQLException {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw new MissingTable(name);
        }
        return exactly(parts.group(1) == null ? "" : unquoted(parts.group(1)), unquoted(parts.group(2)))
                .orElseThrow(() -> new MissingTable(name));
    }

    Relation describe(StandardTable table) throws SQLException {
        List<Column> columns = dialect.columns(connection, table.sql(dialect.syntax()), table);
        Map<Integer, String> key = new TreeMap<>();
        if (table.kind() == Relation.Kind.TABLE) {
            try (ResultSet parts =
                    connection.getMetaData().getPrimaryKeys(connection.getCatalog(), schemaOf(table), table.name())) {
                while (parts.next()) {
                    String column = parts.getString("COLUMN_NAME");
                    key.put(
                            parts.getInt("KEY_SEQ"),
                            Names.find("column", column, Column.names(columns)).orElse(column));
                }
            }
        }
        return new Relation(table.origin(), table.kind(), columns, List.copyOf(key.values()), List.of());
    }

    /** The first tables behind a name. A catalogue also lists those that our user may not read, so each is tried. */
    List<Relation> readable(String after, int enough) throws SQLException {
        List<StandardTable> tables = tables(null, "%").stream()
                .filter(table -> !SYSTEM_SCHEMA.matcher(table.schema()).matches())
                .filter(table -> table.origin().name().compareTo(after) > 0)
                .sorted(Comparator.comparing(table -> table.origin().name()))
                .toList();
        List<Relation> relations = new ArrayList<>();
        for (int i = 0; i < tables.size() && relations.size() < enough; i++) {
            try {
                relations.add(describe(tables.get(i)));
            } catch (SQLException e) {
                if (StandardErrors.isOutage(e, dialect.state(e))) {
                    throw e;
                }
            }
        }
        return relations;
    }

    /** The columns of each index. */
    Collection<List<String>> indexes(String name) throws SQLException {
        StandardTable table = stored(name);
        Map<String, List<String>> indexes = new HashMap<>();
        // Asked for exact statistics, Oracle's driver would analyse the table.
        try (ResultSet parts = connection
                .getMetaData()
                .getIndexInfo(connection.getCatalog(), schemaOf(table), table.name(), false, true)) {
            while (parts.next()) {
                indexes.computeIfAbsent(parts.getString("INDEX_NAME"), index -> new ArrayList<>())
                        .add(parts.getString("COLUMN_NAME"));
            }
        }
        return indexes.values();
    }

    private Optional<StandardTable> exactly(String schema, String name) throws SQLException {
        return tables(schema.isEmpty() ? null : pattern(schema), pattern(name)).stream()
                .filter(table -> table.schema().equals(schema) && table.name().equals(name))
                .findFirst();
    }

    /** Drivers escape patterns in different ways, so any odd character becomes a wildcard. */
    private static String pattern(String name) {
        return name.replaceAll("[\\\\\\[\\]']", "_");
    }

    private List<StandardTable> tables(@Nullable String schemaPattern, String namePattern) throws SQLException {
        List<StandardTable> tables = new ArrayList<>();
        try (ResultSet rows =
                connection.getMetaData().getTables(connection.getCatalog(), schemaPattern, namePattern, null)) {
            while (rows.next()) {
                String schema = Objects.requireNonNullElse(rows.getString("TABLE_SCHEM"), "");
                String name = rows.getString("TABLE_NAME");
                String type = String.valueOf(rows.getString("TABLE_TYPE")).toUpperCase(Locale.ROOT);
                if (!NO_TABLE.matcher(type).find() && !(type.equals("SYNONYM") && schema.equals("PUBLIC"))) {
                    tables.add(new StandardTable(schema, name, kind(type)));
                }
            }
        }
        return tables;
    }

    private static Relation.Kind kind(String type) {
        if (type.startsWith("MATERIALIZED")) {
            return Relation.Kind.MATERIALIZED_VIEW;
        }
        return type.endsWith("TABLE") ? Relation.Kind.TABLE : Relation.Kind.VIEW;
    }

    private String ownSchema() throws SQLException {
        try {
            return Objects.requireNonNullElse(connection.getSchema(), "").stripTrailing();
        } catch (SQLFeatureNotSupportedException | AbstractMethodError e) {
            return "";
        }
    }

    private static @Nullable String schemaOf(StandardTable table) {
        return table.schema().isEmpty() ? null : table.schema();
    }

    private static String unquoted(String part) {
        if (part.startsWith("\"")) {
            return part.substring(1, part.length() - 1).replace("\"\"", "\"");
        }
        return part.matches("\\[.+]|`.+`") ? part.substring(1, part.length() - 1) : part.strip();
    }
}
