package dev.tidemark.sink.postgres;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds schemas, tables and types in a target. */
public final class WarehouseCatalog {
    private WarehouseCatalog() {}

    /** The schema that a user means by this name, or the name itself if there is none yet. */
    public static String schema(WarehouseSession session, String typed) {
        TargetSql.requireName("schema", typed);
        String schema = Names.find("schema", typed, session.strings("SELECT nspname FROM pg_namespace"))
                .orElse(typed);
        if (schema.startsWith("pg_") || schema.equals("information_schema")) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The schema name '" + schema + "' is PostgreSQL's own. Choose another.");
        }
        return schema;
    }

    /** The table that a user means by this name, or the name itself if there is none yet. */
    public static TableName table(WarehouseSession session, TableName typed) {
        String schema = schema(session, typed.schema());
        List<String> similar = session.strings(
                "SELECT relname FROM pg_class WHERE relnamespace = to_regnamespace(?) AND lower(relname) = lower(?::name)",
                TargetSql.id(schema),
                TargetSql.requireName("table", typed.name()));
        return new TableName(
                schema,
                TargetSql.requireFreeName(
                        "table", Names.find("table", typed.name(), similar).orElse(typed.name())));
    }

    public static String defaultSchema(WarehouseSession session) {
        return session.strings("SELECT coalesce(current_schema(), 'public')").get(0);
    }

    /** Creates the table and its schema if they are missing. It needs no privilege to create what is there. */
    public static void ensure(WarehouseSession session, TableName table, String columns) {
        if (!session.has(table)) {
            ensureSchema(session, table.schema());
            session.lock("create " + table);
            session.execute("CREATE TABLE IF NOT EXISTS " + table + " (" + columns + ")");
        }
    }

    public static void ensureSchema(WarehouseSession session, String schema) {
        if (!session.exists("SELECT FROM pg_namespace WHERE nspname = ?", schema)) {
            // IF NOT EXISTS does not see what another session is creating.
            session.lock("create " + TargetSql.id(schema));
            // A session learns of the new schema only when it takes a lock on a table that it does not hold yet.
            session.execute(
                    "SAVEPOINT refresh; SELECT FROM pg_catalog.pg_am LIMIT 0; ROLLBACK TO refresh; RELEASE refresh");
            session.execute("CREATE SCHEMA IF NOT EXISTS " + TargetSql.id(schema));
        }
    }

    /** For each field by name: the source's own type where the target has it, else one that holds every value. */
    public static Map<String, String> typesFor(WarehouseSession session, RowSchema schema) {
        Set<String> shared = new HashSet<>();
        if (schema.vendor().equals("postgresql")) {
            String[] types =
                    schema.columns().stream().map(Column::sourceType).distinct().toArray(String[]::new);
            shared.addAll(session.strings("""
                    SELECT spelt FROM unnest(?::text[]) spelt JOIN pg_type ON oid = to_regtype(spelt)
                    WHERE typtype <> 'p' AND has_type_privilege(oid, 'USAGE')
                    """, (Object) types));
        }
        Map<String, String> types = new LinkedHashMap<>();
        for (Column column : schema.columns()) {
            types.put(
                    column.name(),
                    shared.contains(column.sourceType()) ? column.sourceType() : SqlType.standIn(column));
        }
        return types;
    }
}
