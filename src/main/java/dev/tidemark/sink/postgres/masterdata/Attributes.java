package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A characteristic's attributes: the time-independent ones, the time-dependent ones, or both.
 *
 * @param auxiliary the fields with the first and, unless it is open, the last day; empty if the rows have no interval
 * @param overlays whether the source has one row a key, so that history arises only by laying loads over each other
 */
record Attributes(Characteristic characteristic, Map<String, String> brought, List<String> auxiliary, boolean overlays)
        implements Content {

    static Attributes of(Characteristic characteristic, TargetDefinition definition, SubscribedTable subscribed) {
        Predicate<String> delivered = name -> subscribed.delivers(Content.sourceName(name, definition));
        boolean dated = definition.dateFrom() != null || definition.dateTo() != null;
        if (dated && !characteristic.isTimeDependent()) {
            throw ProblemCode.INVALID_DEFINITION.because("The characteristic '" + characteristic.name()
                    + "' has no time-dependent attributes, so leave out dateFrom and dateTo.");
        }
        if (!dated && characteristic.timeDependentAttributes().stream().anyMatch(delivered)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The subscription delivers time-dependent attributes, so the target needs dateFrom and dateTo.");
        }
        List<String> wanted = new ArrayList<>(characteristic.key());
        if (!dated || characteristic.attributes().stream().anyMatch(delivered)) {
            wanted.addAll(characteristic.attributes());
        }
        if (dated) {
            wanted.addAll(characteristic.timeDependentAttributes());
        }
        Map<String, String> brought = Content.columnsFor(wanted, definition, subscribed);

        List<String> key = characteristic.key().stream().map(brought::get).toList();
        boolean rowPerKey = key.containsAll(subscribed.requireKey());
        if (rowPerKey ? !subscribed.requireKey().containsAll(key) : !dated) {
            throw Content.wrongKey(subscribed, dated ? "at least " + key : "exactly " + key);
        }
        return new Attributes(characteristic, brought, dated ? days(definition, subscribed) : List.of(), rowPerKey);
    }

    /** A value that counts from the day of its change needs no end, since the next change is laid over it. */
    private static List<String> days(TargetDefinition definition, SubscribedTable subscribed) {
        Optional<String> changeTime = subscribed.changeTime(definition.required("dateFrom"));
        String from = changeTime.orElseGet(() -> day(definition, "dateFrom", subscribed));
        return changeTime.isPresent() && definition.dateTo() == null
                ? List.of(from)
                : List.of(from, day(definition, "dateTo", subscribed));
    }

    private static String day(TargetDefinition definition, String field, SubscribedTable subscribed) {
        String name = subscribed.column(definition.required(field));
        Column column = subscribed
                .schema()
                .columns()
                .get(Column.names(subscribed.schema().columns()).indexOf(name));
        boolean spellsDays = switch (column.type()) {
            case DATE, TIMESTAMP, TIMESTAMP_TZ, TEXT, INT32, INT64, DECIMAL -> !column.array();
            default -> false;
        };
        if (!spellsDays) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    field + " needs dates, and the column '" + name + "' is " + column.sourceType() + ".");
        }
        return name;
    }

    @Override
    public List<String> warnings() {
        List<String> others = TargetSql.without(characteristic.allAttributes(), brought.keySet());
        return others.isEmpty()
                ? List.of()
                : List.of("The subscription does not deliver " + others + ", which stay NULL unless another one does.");
    }

    @Override
    public void load(WarehouseSession session, SourceRows rows) {
        List<String> key = characteristic.key();
        Map<String, String> identity = SourceRows.columns(brought, key);
        TableName touched =
                rows.absorb(session, identity, bringsIndependent() ? characteristic.p() : characteristic.q());
        Map<String, String> columns = SourceRows.columns(brought, List.copyOf(brought.keySet()));
        VersionedTable p = new VersionedTable(session, characteristic.p(), key, characteristic.attributes());
        if (auxiliary.isEmpty()) {
            p.load(touched, List.of(), ofTouched(rows.select(columns), touched));
            return;
        }

        rows.refuse(session, "num_nulls(" + String.join(", ", identity.values()) + ") > 0", "has a NULL in " + key);
        Validity validity =
                new Validity(rows.table(), auxiliary.get(0), auxiliary.size() > 1 ? auxiliary.get(1) : null);
        validity.refuseFaults(session, rows);
        columns.put("datefrom", validity.from());
        columns.put("dateto", validity.to());
        columns.put("tidemark_tie", "ROW(" + TargetSql.list("s", rows.incoming().key()) + ")::text COLLATE \"C\"");
        TableName current = session.temporary("current", ofTouched(rows.select(columns), touched));
        session.analyze(current, key);

        if (bringsIndependent()) {
            p.load(
                    touched,
                    List.of(),
                    "SELECT DISTINCT ON (%1$s) * FROM %2$s ORDER BY %1$s, %3$s"
                            .formatted(TargetSql.list(key), current, Intervals.PRECEDENCE));
        } else {
            p.addKeys("TABLE " + current);
        }
        List<String> values = characteristic.timeDependentAttributes();
        new VersionedTable(session, characteristic.q(), key, TargetSql.union(List.of("datefrom", "dateto"), values))
                .load(touched, List.of("datefrom"), Intervals.flatten(layers(current), key, values));
    }

    private boolean bringsIndependent() {
        return brought.keySet().containsAll(characteristic.attributes());
    }

    private String ofTouched(String query, TableName touched) {
        return "SELECT r.* FROM (%s) r JOIN %s t ON %s"
                .formatted(query, touched, TargetSql.match("r", "t", characteristic.key()));
    }

    private String layers(TableName current) {
        String columns = TargetSql.list(
                TargetSql.union(characteristic.keyAnd("datefrom", "dateto"), characteristic.timeDependentAttributes()));
        String loaded = "SELECT %s, tidemark_tie, 0 AS tidemark_depth FROM %s".formatted(columns, current);
        return overlays
                ? "%1$s UNION ALL SELECT %2$s, '', 1 FROM %3$s q WHERE %4$s AND (%5$s) IN (SELECT %5$s FROM %6$s)"
                        .formatted(
                                loaded,
                                columns,
                                characteristic.q(),
                                Version.MOST_RECENT.of("q"),
                                TargetSql.list(characteristic.key()),
                                current)
                : loaded;
    }
}
