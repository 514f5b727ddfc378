package dev.tidemark.capture.pointer.postgres;

import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import dev.tidemark.source.postgres.PostgresTable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds pointer values that are made outside the transaction that stores them, which the guard cannot wait for. */
final class PostgresLateValues {
    private static final int TABLES_NAMED = 5;

    private static final String FILLED_ELSEWHERE = PostgresOriginTables.TABLES + """
            SELECT c.oid::regclass::text FROM under JOIN pg_class c ON c.oid = under.oid
            WHERE c.oid IN (SELECT srrelid FROM pg_subscription_rel) OR c.relkind IN ('f', 'm') AND c.oid <> ?::bigint::oid
            ORDER BY 1 LIMIT ?""";

    private PostgresLateValues() {}

    static List<String> of(PostgresSnapshot snapshot, Delta.Pointer delta) throws SQLException {
        Connection connection = snapshot.connection();
        List<String> warnings = new ArrayList<>(PostgresSql.list(
                connection,
                FILLED_ELSEWHERE,
                (row, number) -> "The rows of " + row.getString(1) + " are written elsewhere and arrive later, which"
                        + " the guard cannot see. Set delta.safetyUpper above that lag, or read them at their origin.",
                snapshot.table().map(PostgresTable::oid).orElse(0L),
                TABLES_NAMED));
        if (delta.method() == DeltaMethod.NUMERIC) {
            String field = delta.field();
            PostgresSql.list(connection, PostgresOriginTables.SEQUENCES, (row, number) -> faults(row), field)
                    .forEach(warnings::addAll);
        }
        return warnings;
    }

    private static List<String> faults(ResultSet sequence) throws SQLException {
        String name = "The sequence " + sequence.getString("name");
        long cache = sequence.getLong("seqcache");
        long step = sequence.getLong("seqincrement");
        List<String> faults = new ArrayList<>();
        if (cache > 1) {
            faults.add(name + " is cached (CACHE " + cache + "), so a session can store an old number at any later"
                    + " time, behind the pointer. Run ALTER SEQUENCE ... CACHE 1, or use TIMESTAMP or TRIGGER.");
        }
        if (step > 1) {
            faults.add(name + " counts in steps of " + step + ". If applications draw blocks of numbers from it, they"
                    + " store old ones behind the pointer. Use TIMESTAMP or TRIGGER then.");
        }
        if (step < 0 || sequence.getBoolean("seqcycle")) {
            faults.add(name + " counts down or starts over, which puts new rows behind the pointer."
                    + " Use TIMESTAMP or TRIGGER.");
        }
        return faults;
    }
}
