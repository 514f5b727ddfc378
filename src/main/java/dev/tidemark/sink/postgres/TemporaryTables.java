package dev.tidemark.sink.postgres;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The temporary tables of one transaction. Each takes up to five locks, which outlast it, and the server has room for
 * only some thousands. So a name that is asked for again gets the same table, emptied and with other columns.
 */
final class TemporaryTables {
    /** PostgreSQL counts the dropped columns of a table too. */
    private static final int MOST_COLUMNS = 1600;

    private static final String DEFINITIONS = """
        SELECT concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod),
                      (SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname) FROM pg_collation WHERE oid = attcollation))
        FROM unnest(?::name[]) WITH ORDINALITY wanted(name, place),
             LATERAL (SELECT * FROM pg_attribute WHERE (attrelid, attname) = (to_regclass(?), name) OFFSET 0) found
        ORDER BY place""";

    /** @param numbered how many columns it has ever had */
    private record Made(List<String> columns, List<String> definitions, int numbered) {}

    private final WarehouseSession session;
    private final Map<TableName, Made> made = new HashMap<>();

    TemporaryTables(WarehouseSession session) {
        this.session = session;
    }

    TableName empty(String name, TableName like, List<String> columns, Map<String, String> more) {
        List<String> definitions = new ArrayList<>(session.catalogue(
                DEFINITIONS, (row, n) -> row.getString(1), columns.toArray(String[]::new), like.toString()));
        more.forEach((column, type) -> definitions.add(TargetSql.id(column) + " " + type));
        List<String> all = TargetSql.union(columns, List.copyOf(more.keySet()));

        TableName table = named(name);
        Made before = made.get(table);
        if (before != null && before.definitions().equals(definitions)) {
            session.script("TRUNCATE " + table);
        } else if (before != null && before.numbered() + all.size() <= MOST_COLUMNS) {
            Stream<String> changes = Stream.concat(
                    before.columns().stream().map(column -> "DROP COLUMN " + TargetSql.id(column)),
                    definitions.stream().map(definition -> "ADD COLUMN " + definition));
            session.script(
                    "TRUNCATE %1$s; ALTER TABLE %1$s %2$s".formatted(table, String.join(", ", changes.toList())));
            made.put(table, new Made(all, definitions, before.numbered() + all.size()));
        } else {
            session.script(create(table) + " (" + String.join(", ", definitions) + ") ON COMMIT DROP");
            made.put(table, new Made(all, definitions, all.size()));
        }
        return table;
    }

    TableName of(String name, String query) {
        TableName table = named(name);
        session.execute(create(table) + " ON COMMIT DROP AS " + query);
        // Its columns are not known here, so it counts as used up.
        made.put(table, new Made(List.of(), List.of(), MOST_COLUMNS));
        return table;
    }

    private String create(TableName table) {
        return (made.containsKey(table) ? "DROP TABLE " + table + "; " : "") + "CREATE TEMPORARY TABLE "
                + TargetSql.id(table.name());
    }

    private static TableName named(String name) {
        return new TableName("pg_temp", TargetSql.OWN_PREFIX + name);
    }
}
