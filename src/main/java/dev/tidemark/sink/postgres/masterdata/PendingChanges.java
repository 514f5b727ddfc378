package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.postgres.Listing;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.util.RawValue;

/** What a change run would change. Each query has {@code o} for the active row and {@code n} for the modified one. */
record PendingChanges(WarehouseSession session, Characteristic characteristic) {
    private static final String OLD = TargetSql.OWN_PREFIX + "old_";
    private static final String NEW = TargetSql.OWN_PREFIX + "new_";
    private static final String EXISTS = "exists";
    private static final Object NULL = new RawValue("null");
    private static final Object FALSE = new RawValue("false");

    List<Listing> listings() {
        List<Listing> listings = new ArrayList<>();
        MasterTables tables = new MasterTables(session, characteristic);
        if (tables.haveKeys()) {
            listings.add(attributes(tables.loaded(characteristic.p(), characteristic.attributes())));
            listings.add(intervals(tables.loaded(characteristic.q(), characteristic.timeDependentAttributes())));
        }
        if (session.has(characteristic.h())) {
            listings.add(nodes());
        }
        return listings;
    }

    private Listing attributes(List<String> values) {
        List<String> key = characteristic.key();
        String query =
                "SELECT %1$s, %2$s FROM %3$s o LEFT JOIN %3$s n ON %4$s AND n.changed = 'I' WHERE o.changed = 'D'"
                        .formatted(
                                TargetSql.list("o", key),
                                sides(values),
                                characteristic.p(),
                                TargetSql.match("o", "n", key));
        return Listing.of(query, key).shaped(row -> item("ATTRIBUTES", key, List.of(), values, row));
    }

    private Listing intervals(List<String> values) {
        List<String> key = characteristic.key();
        String query = """
                SELECT %1$s, greatest(o.datefrom, n.datefrom) AS datefrom, least(o.dateto, n.dateto) AS dateto, %2$s
                FROM %3$s o LEFT JOIN %3$s n ON %4$s AND n.changed = 'I' AND n.datefrom <= o.dateto AND o.datefrom <= n.dateto
                WHERE o.changed = 'D' AND (n.changed IS NULL OR NOT %5$s)
                """.formatted(
                        TargetSql.list("o", key),
                        sides(values),
                        characteristic.q(),
                        TargetSql.match("o", "n", key),
                        TargetSql.identical("o", "n", values));
        return Listing.of(query, characteristic.keyAnd("datefrom"))
                .shaped(row -> item("TIME_DEPENDENT_ATTRIBUTES", key, List.of("datefrom", "dateto"), values, row));
    }

    private Listing nodes() {
        List<String> node = List.of("hierarchy", "node");
        String query = """
                SELECT hierarchy, node, %1$s
                FROM (SELECT * FROM %2$s WHERE changed = 'D') o
                FULL JOIN (SELECT * FROM %2$s WHERE changed = 'I') n USING (hierarchy, node)
                WHERE o.changed IS NULL OR n.changed IS NULL OR o.parent IS DISTINCT FROM n.parent
                """.formatted(sides(List.of("parent")), characteristic.h());
        return Listing.of(query, node).shaped(row -> item("HIERARCHY", node, List.of(), List.of("parent"), row));
    }

    /** By position, since a name with a prefix could be too long. */
    private static String sides(List<String> values) {
        return "o.changed IS NOT NULL AS " + OLD + EXISTS + ", n.changed IS NOT NULL AS " + NEW + EXISTS
                + IntStream.range(0, values.size())
                        .mapToObj(i -> ", o.%1$s AS %2$s, n.%1$s AS %3$s"
                                .formatted(TargetSql.id(values.get(i)), OLD + i, NEW + i))
                        .collect(Collectors.joining());
    }

    private static Map<String, Object> item(
            String kind, List<String> key, List<String> days, List<String> values, Map<String, Object> row) {
        Map<String, Object> item = new LinkedHashMap<>();
        item.put("kind", kind);
        item.put("key", pick(row, key, key::get));
        item.putAll(pick(row, days, days::get));
        item.put("old", FALSE.equals(row.get(OLD + EXISTS)) ? NULL : pick(row, values, i -> OLD + i));
        item.put("new", FALSE.equals(row.get(NEW + EXISTS)) ? NULL : pick(row, values, i -> NEW + i));
        return item;
    }

    private static Map<String, Object> pick(
            Map<String, Object> row, List<String> names, Function<Integer, String> columnAt) {
        Map<String, Object> picked = new LinkedHashMap<>();
        IntStream.range(0, names.size()).forEach(i -> picked.put(names.get(i), row.get(columnAt.apply(i))));
        return picked;
    }
}
