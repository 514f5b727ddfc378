package dev.tidemark.sink.postgres;

import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A table or view as the target has it now.
 *
 * @param isTable whether it stores rows, and keeps them through a crash
 * @param ours whether Tidemark made it, and may therefore change the type of a column
 */
public record StoredTable(TableName name, boolean isTable, boolean ours, List<StoredColumn> columns) {
    public static final String OURS = "Kept by Tidemark";

    /**
     * @param type for a domain its base type, which is what rounds a value
     * @param required whether an INSERT must give it a value
     * @param unique whether a unique index or an exclusion constraint depends on it
     */
    public record StoredColumn(
            String name,
            String type,
            boolean generated,
            boolean required,
            boolean nullable,
            boolean alwaysIdentity,
            boolean unique) {}

    public static Optional<StoredTable> find(WarehouseSession session, TableName name) {
        List<StoredColumn> columns = session.catalogue(
                """
                SELECT attname, base.spelt, attgenerated <> '', attnotnull AND NOT atthasdef AND attidentity = '',
                       NOT attnotnull, attidentity = 'a', EXISTS (
                           SELECT FROM pg_index WHERE indrelid = attrelid AND (indisunique OR indisexclusion)
                             AND (attnum = ANY (indkey) OR EXISTS (
                                 SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = indexrelid
                                   AND refobjid = attrelid AND refobjsubid = attnum)))
                FROM pg_attribute, LATERAL (
                    WITH RECURSIVE layer (type, modifier, depth) AS (
                        VALUES (atttypid, atttypmod, 0)
                        UNION ALL
                        SELECT typbasetype, typtypmod, depth + 1 FROM layer JOIN pg_type ON oid = type WHERE typtype = 'd')
                    SELECT format_type(type, modifier) AS spelt FROM layer ORDER BY depth DESC LIMIT 1) base
                WHERE attrelid = (SELECT to_regclass(?)) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
                """,
                (row, n) -> new StoredColumn(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getBoolean(6),
                        row.getBoolean(7)),
                name.toString());
        return session
                .catalogue(
                        """
                SELECT relkind IN ('r', 'p') AND relpersistence = 'p', starts_with(obj_description(oid, 'pg_class'), ?)
                FROM pg_class WHERE oid = (SELECT to_regclass(?))
                """,
                        (row, n) -> new StoredTable(name, row.getBoolean(1), row.getBoolean(2), columns),
                        OURS,
                        name.toString())
                .stream()
                .findFirst();
    }

    /**
     * Creates the table, or else adds columns and changes their types until it keeps these values exact. No column is
     * ever dropped.
     *
     * @param types the type of each column, by name
     * @param key the columns that must be unique; empty for none
     */
    public static StoredTable fit(
            WarehouseSession session,
            TableName name,
            Map<String, String> types,
            List<String> key,
            ColumnRetyper.Mode mode) {
        Optional<StoredTable> found = find(session, name);
        if (found.isEmpty()) {
            create(session, name, types, key);
            session.execute("COMMENT ON TABLE " + name + " IS " + TargetSql.literal(OURS));
        } else if (found.get().followRenamedKey(session, types, key)) {
            return fit(session, name, types, key, mode);
        } else if (!found.get().alter(session, types, key, mode)) {
            return found.get();
        }
        return find(session, name).orElseThrow();
    }

    /** Creates a table without the comment by which {@link #fit} knows that it may change types. */
    public static void create(WarehouseSession session, TableName name, Map<String, String> types, List<String> key) {
        String columns = types.entrySet().stream()
                .map(column -> TargetSql.id(column.getKey()) + " " + SqlType.declared(column.getValue()))
                .collect(Collectors.joining(", "));
        WarehouseCatalog.ensure(
                session, name, key.isEmpty() ? columns : columns + ", PRIMARY KEY (" + TargetSql.list(key) + ")");
    }

    public List<String> columnNames() {
        return columns.stream().map(StoredColumn::name).toList();
    }

    /** The column of exactly this name, or else the one that differs only in case. */
    public Optional<StoredColumn> column(String wanted) {
        List<String> names = columnNames();
        return Names.find("column", wanted, names).map(found -> columns.get(names.indexOf(found)));
    }

    /** The table's own spelling of columns that it has. */
    public List<String> spell(List<String> wanted) {
        return wanted.stream().map(each -> column(each).orElseThrow().name()).toList();
    }

    /** Refuses a table into which rows with only these columns cannot be inserted. */
    public void requireFilledBy(Collection<String> given) {
        List<String> filled = spell(List.copyOf(given));
        for (StoredColumn column : columns) {
            if (column.required() && !filled.contains(column.name())) {
                throw misfit("has the NOT NULL column '" + column.name()
                        + "', which the rows lack. Give it a default, or let it be NULL.");
            }
        }
    }

    /**
     * Sets those of these columns to NULL that the table has.
     *
     * @param spared columns that stay, even where their names differ from the others only in case
     */
    public void clear(WarehouseSession session, List<String> cleared, List<String> spared, String condition) {
        List<String> present = cleared.stream()
                .flatMap(wanted -> column(wanted).stream())
                .filter(column -> !column.generated() && !spared.contains(column.name()))
                .map(StoredColumn::name)
                .toList();
        if (!present.isEmpty()) {
            session.execute("UPDATE %s SET %s WHERE %s AND num_nonnulls(%s) > 0"
                    .formatted(name, TargetSql.each(present, "%1$s = NULL", ", "), condition, TargetSql.list(present)));
        }
    }

    /** Renames the key columns that the rows no longer have, if as many new ones stand in their places. */
    private boolean followRenamedKey(WarehouseSession session, Map<String, String> types, List<String> key) {
        if (!ours || key.stream().allMatch(part -> column(part).isPresent())) {
            return false;
        }
        List<String> primary = session.strings("""
            SELECT attname FROM pg_constraint, unnest(conkey) WITH ORDINALITY part (number, place), pg_attribute
            WHERE conrelid = to_regclass(?) AND contype = 'p' AND (attrelid, attnum) = (conrelid, number) ORDER BY place
            """, name.toString());
        List<String> gone = primary.stream()
                .filter(part -> types.keySet().stream().noneMatch(part::equalsIgnoreCase))
                .toList();
        List<String> added = key.stream().filter(part -> column(part).isEmpty()).toList();
        if (primary.size() != key.size() || gone.size() != added.size()) {
            return false;
        }
        for (int i = 0; i < gone.size(); i++) {
            session.execute("ALTER TABLE " + name + " RENAME " + TargetSql.id(gone.get(i)) + " TO "
                    + TargetSql.id(added.get(i)));
        }
        return true;
    }

    private boolean alter(
            WarehouseSession session, Map<String, String> types, List<String> key, ColumnRetyper.Mode mode) {
        if (!isTable) {
            throw misfit("is no table, or is UNLOGGED, so that a crash would empty it. Choose another.");
        }
        if (!key.isEmpty()) {
            requireUnique(session, key);
        }
        List<String> added = new ArrayList<>();
        ColumnRetyper retyper = new ColumnRetyper(session, name, mode);
        types.forEach((wanted, type) -> {
            // A source may have both "id" and "ID", which then need a column each.
            StoredColumn stored = column(wanted)
                    .filter(found -> found.name().equals(wanted) || !types.containsKey(found.name()))
                    .orElse(null);
            if (stored == null) {
                added.add("ADD COLUMN " + TargetSql.id(wanted) + " " + SqlType.declared(type));
            } else if (ours) {
                retyper.follow(stored, type);
            } else {
                requireExact(stored, type);
            }
        });
        if (!added.isEmpty()) {
            session.execute("ALTER TABLE " + name + " " + String.join(", ", added));
        }
        return retyper.execute() || !added.isEmpty();
    }

    private void requireExact(StoredColumn column, String type) {
        SqlType stored = SqlType.of(column.type());
        SqlType wanted = SqlType.of(type);
        if (!column.generated() && !stored.holds(wanted) && !stored.keepsExact(wanted)) {
            throw misfit("has the column '" + column.name() + "' as " + column.type() + ", which cannot keep values of "
                    + type + " exact. Change its type.");
        }
    }

    private void requireUnique(WarehouseSession session, List<String> key) {
        boolean unique = key.stream().allMatch(part -> column(part).isPresent())
                && session.exists("""
                        SELECT FROM pg_index, LATERAL (
                            SELECT array_agg(attname::text) AS names FROM pg_attribute
                            WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1])) indexed,
                            (SELECT ?::text[] AS names) wanted
                        WHERE indrelid = to_regclass(?) AND indisunique AND indimmediate AND indisvalid
                          AND indpred IS NULL AND indexprs IS NULL
                          AND indexed.names @> wanted.names AND indexed.names <@ wanted.names
                        """, spell(key).toArray(String[]::new), name.toString());
        if (!unique) {
            throw misfit(
                    "has no primary key or unique index on exactly " + key + ". Add one, or choose another table.");
        }
    }

    private Problem misfit(String why) {
        return ProblemCode.INVALID_DEFINITION.because("In the target, " + name.display() + " " + why);
    }
}
