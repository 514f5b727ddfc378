package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.log.mysql.image.LoggedColumn;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Filter;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.store.journal.JournalEntry;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Has the source judge past rows by a subscription's filters, so that its collations and comparisons hold as in a load. */
record VersionFilter(MysqlSnapshot snapshot, CapturedSubscription subscription, VersionSpec spec) {
    /** No constant compares and prints as a column of these types does. */
    private static final Pattern PECULIAR = Pattern.compile("(year|float|double\\(|bit\\((?!1\\))).*|[^']* zerofill");

    static boolean canJudge(LoggedColumn column) {
        return !PECULIAR.matcher(column.type()).matches();
    }

    /** The numbers of the entries that the subscription wants. */
    BitSet wanted(List<JournalEntry> entries) {
        Set<String> judged = VersionSpec.judged(subscription);
        BitSet wanted = new BitSet();
        if (judged.isEmpty() && subscription.filters().isEmpty()) {
            wanted.set(0, entries.size());
            return wanted;
        }
        Alias table = snapshot.alias("t");
        // Most filters are on a column with few values, and each of those is judged once.
        Map<String, List<Integer>> alike = new HashMap<>();
        for (int number = 0; number < entries.size(); number++) {
            alike.computeIfAbsent(selectList(table, judged, entries.get(number)), values -> new ArrayList<>())
                    .add(number);
        }
        List<String> rows = List.copyOf(alike.keySet());
        StringJoiner union = new StringJoiner(" UNION ALL ");
        for (int number = 0; number < rows.size(); number++) {
            union.add("SELECT " + number + " AS tidemark_row" + rows.get(number));
        }
        List<Filter> deletion = subscription.entity().delta().deletion();
        String sql = "SELECT IF(" + table.matches(subscription.filters())
                + (deletion.isEmpty() ? "" : " AND " + table.matches(deletion) + " IS NOT TRUE")
                + ", tidemark_row, -1) FROM (" + union + ") t";
        snapshot.call(connection -> MysqlSql.list(connection, sql, (row, number) -> row.getInt(1))).stream()
                .filter(row -> row >= 0)
                .forEach(row -> alike.getOrDefault(rows.get(row), List.of()).forEach(wanted::set));
        return wanted;
    }

    private String selectList(Alias table, Set<String> judged, JournalEntry entry) {
        StringBuilder list = new StringBuilder();
        for (int place = 0; place < spec.columns().size(); place++) {
            LoggedColumn column = spec.columns().get(place);
            if (judged.contains(column.name())) {
                list.append(", ")
                        .append(constant(table, column, entry.values()[place]))
                        .append(" AS ")
                        .append(MysqlSql.identifier(column.name()));
            }
        }
        return list.toString();
    }

    private static String constant(Alias table, LoggedColumn logged, byte @Nullable [] text) {
        Column column = table.column(logged.name());
        String value = text == null ? "NULL" : table.syntax().literal(column, new String(text, StandardCharsets.UTF_8));
        return switch (column.type()) {
            case DATE -> "CAST(" + value + " AS DATE)";
            case TIME -> "CAST(" + value + " AS TIME(" + column.fractionDigits() + "))";
            case TIMESTAMP, TIMESTAMP_TZ -> "CAST(" + value + " AS DATETIME(" + column.fractionDigits() + "))";
            case BINARY -> "CAST(" + value + " AS BINARY)";
            case TEXT ->
                logged.charset().isEmpty()
                        ? "CAST(" + value + " AS " + logged.base() + ")"
                        : "CONVERT(" + value + " USING " + MysqlSql.identifier(logged.charset()) + ") COLLATE "
                                + MysqlSql.identifier(logged.collation());
            case BOOLEAN, INT16, INT32, INT64, DECIMAL, FLOAT32, FLOAT64 -> value;
        };
    }
}
