package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.postgres.BookmarkTable;
import dev.tidemark.sink.postgres.ColumnRetyper;
import dev.tidemark.sink.postgres.SignsOfLife;
import dev.tidemark.sink.postgres.SqlType;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The tables and views of a characteristic. Its definition has names only, so the first target to bring a column gives
 * it its type. That is the widest of its kind, so that other sources fit it too.
 */
record MasterTables(WarehouseSession session, Characteristic characteristic) {
    static final String FIRST_DAY = "date '1000-01-01'";
    static final String LAST_DAY = "date '9999-12-31'";

    /** Loads, change runs and discards of one characteristic take turns. Readers never wait for it. */
    MasterTables lock() {
        session.lock(characteristic.p());
        new SignsOfLife(session, characteristic.schema()).claim(characteristic.p());
        return this;
    }

    /** Whether the tables with the characteristic's key are there, as all but that of the hierarchies have it. */
    boolean haveKeys() {
        return Stream.of(characteristic.p(), characteristic.q(), characteristic.t())
                .allMatch(session::has);
    }

    /** The types of the key's columns, once a target has brought them. */
    Map<String, String> keyTypes() {
        StoredTable p = StoredTable.find(session, characteristic.p()).orElseThrow();
        return characteristic.key().stream()
                .collect(Collectors.toMap(
                        column -> column,
                        column -> p.column(column)
                                .orElseThrow(
                                        () -> ProblemCode.CONFLICT.because(
                                                "In the target, " + p.name().display()
                                                        + " has another key. Drop the characteristic's tables, or choose another name."))
                                .type()));
    }

    /**
     * Creates what is missing.
     *
     * @param brought the source's type of every key column and of some attributes; empty for a hierarchy
     * @return the type that each of those has here
     */
    Map<String, String> fit(Map<String, String> brought) {
        Map<String, String> version = columns("objvers", "character(1)", "changed", "text");
        fit(
                characteristic.h(),
                List.of("hierarchy", "node", "objvers"),
                List.of(
                        columns("hierarchy", "text", "node", "text"),
                        version,
                        columns("parent", "text", "level", "integer")));
        indexChanges(characteristic.h());
        if (brought.isEmpty()) {
            return brought;
        }
        Map<String, String> key = widest(brought, characteristic.key());
        Map<String, String> interval = columns("datefrom", "date", "dateto", "date");
        StoredTable p = fit(
                characteristic.p(),
                characteristic.keyAnd("objvers"),
                List.of(key, version, widest(brought, characteristic.attributes())));
        key.replaceAll((column, type) -> p.column(column).orElseThrow().type());
        StoredTable q = fit(
                characteristic.q(),
                characteristic.keyAnd("datefrom", "objvers"),
                List.of(key, version, interval, widest(brought, characteristic.timeDependentAttributes())));
        fit(
                characteristic.t(),
                characteristic.keyAnd(Texts.LANGUAGE),
                List.of(key, columns(Texts.LANGUAGE, "text", "short", "text", "medium", "text", "long", "text")));
        publish();
        Map<String, String> types = new HashMap<>();
        for (String column : brought.keySet()) {
            StoredTable holder = characteristic.timeDependentAttributes().contains(column) ? q : p;
            types.put(column, holder.column(column).orElseThrow().type());
        }
        return types;
    }

    /** Makes the attributes that the tables have follow the source's types. The active version keeps its values. */
    void retype(Map<String, String> brought, ColumnRetyper.Mode mode) {
        Map.of(
                        characteristic.p(),
                        characteristic.attributes(),
                        characteristic.q(),
                        characteristic.timeDependentAttributes())
                .forEach((name, attributes) -> StoredTable.find(session, name).ifPresent(table -> {
                    ColumnRetyper retyper = new ColumnRetyper(session, name, mode);
                    widest(brought, attributes)
                            .forEach((attribute, type) ->
                                    table.column(attribute).ifPresent(column -> retyper.follow(column, type)));
                    retyper.execute();
                }));
    }

    /** Drops the source rows of every subscription that has ever loaded the characteristic. */
    void dropSourceRows() {
        dropSourceRows(characteristic.p());
        dropSourceRows(characteristic.h());
    }

    /** Brings indexes and views in line with the definition. It takes no lock where they are. */
    private void publish() {
        List<String> inP = loaded(characteristic.p(), characteristic.attributes());
        List<String> inQ = loaded(characteristic.q(), characteristic.timeDependentAttributes());
        indexChanges(characteristic.p());
        indexChanges(characteristic.q());
        inP.forEach(attribute -> navigationIndex(characteristic.p(), attribute));
        inQ.forEach(attribute -> navigationIndex(characteristic.q(), attribute));

        Map<String, String> selected = new LinkedHashMap<>();
        TargetSql.union(characteristic.key(), inP).forEach(column -> selected.put(column, "p." + TargetSql.id(column)));
        if (characteristic.isTimeDependent()) {
            selected.put("datefrom", "coalesce(q.datefrom, " + FIRST_DAY + ")");
            selected.put("dateto", "coalesce(q.dateto, " + LAST_DAY + ")");
            inQ.forEach(column -> selected.put(column, "q." + TargetSql.id(column)));
        }
        for (Version version : Version.values()) {
            view(version, selected);
        }
    }

    /** Those of the attributes that some target has brought. */
    List<String> loaded(TableName table, List<String> attributes) {
        List<String> columns = columnsOf(table);
        return attributes.stream().filter(columns::contains).toList();
    }

    private StoredTable fit(TableName table, List<String> unique, List<Map<String, String>> parts) {
        Map<String, String> types = new LinkedHashMap<>();
        parts.forEach(types::putAll);
        if (!session.has(table)) {
            // Other targets cannot tell this table from the one that they filled. Without their rows they start over.
            dropSourceRows(table);
            StoredTable.create(session, table, types, unique);
        }
        return StoredTable.fit(session, table, types, unique, ColumnRetyper.Mode.NEVER);
    }

    private void dropSourceRows(TableName built) {
        session.strings(
                        "SELECT tablename FROM pg_tables WHERE schemaname = ? AND starts_with(tablename, ?)",
                        built.schema(),
                        characteristic.sourceRowsPrefix(built))
                .forEach(kept -> BookmarkTable.dropWithTable(session, built.sibling(kept)));
    }

    /** A view can only grow at its end. Dropping it would take its grants, and the views on top of it. */
    private void view(Version version, Map<String, String> selected) {
        TableName view = characteristic.view(version);
        List<String> present = columnsOf(view);
        if (present.containsAll(selected.keySet())) {
            return;
        }
        if (!selected.keySet().containsAll(present)) {
            throw ProblemCode.INVALID_DEFINITION.because("In the target, " + view.display()
                    + " has columns that the characteristic lacks. Drop it, or choose another name.");
        }
        String columns = TargetSql.union(present, selected.keySet()).stream()
                .map(column -> selected.get(column) + " AS " + TargetSql.id(column))
                .collect(Collectors.joining(", "));
        String intervals = characteristic.isTimeDependent()
                ? "LEFT JOIN %s q ON %s AND %s"
                        .formatted(characteristic.q(), TargetSql.match("p", "q", characteristic.key()), version.of("q"))
                : "";
        session.execute("CREATE OR REPLACE VIEW %s AS SELECT %s FROM %s p %s WHERE %s"
                .formatted(view, columns, characteristic.p(), intervals, version.of("p")));
    }

    /** A change run reads only what is pending. */
    private void indexChanges(TableName table) {
        index(table, "changed", "(changed) WHERE changed <> ''", true);
    }

    private void navigationIndex(TableName table, String attribute) {
        index(
                table,
                attribute,
                "(" + TargetSql.id(attribute) + ")",
                characteristic.navigation().contains(attribute));
    }

    private void index(TableName table, String column, String definition, boolean wanted) {
        TableName index = table.sibling(TargetSql.ownName("index", table.name(), column));
        if (session.has(index) != wanted) {
            session.execute(
                    wanted
                            ? "CREATE INDEX " + TargetSql.id(index.name()) + " ON " + table + " " + definition
                            : "DROP INDEX " + index);
        }
    }

    private List<String> columnsOf(TableName table) {
        return StoredTable.find(session, table).map(StoredTable::columnNames).orElse(List.of());
    }

    private static Map<String, String> widest(Map<String, String> brought, List<String> columns) {
        Map<String, String> types = new LinkedHashMap<>();
        for (String column : columns) {
            Optional.ofNullable(brought.get(column)).ifPresent(type -> types.put(column, SqlType.widest(type)));
        }
        return types;
    }

    private static Map<String, String> columns(String... namesAndTypes) {
        Map<String, String> types = new LinkedHashMap<>();
        for (int i = 0; i < namesAndTypes.length; i += 2) {
            types.put(namesAndTypes[i], namesAndTypes[i + 1]);
        }
        return types;
    }
}
