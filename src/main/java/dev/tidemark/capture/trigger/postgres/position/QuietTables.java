package dev.tidemark.capture.trigger.postgres.position;

import dev.tidemark.capture.Position;
import dev.tidemark.capture.postgres.ColumnVersion;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.input.Json;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the tables whose delta is certainly empty, with two statements for hundreds of them. Any other table gets its
 * own {@link Inspection}, which says what has happened. So this must notice all that an inspection does.
 */
public final class QuietTables {
    /** Each log and its index stay locked until their transaction ends. */
    private static final int AT_ONCE = 250;

    private static final String AS_BEFORE = """
        SELECT p.id FROM json_to_recordset(?::json) p(id int8, log text, name text, oid oid, load uuid, receipt int8,
                         since pg_snapshot, uptime text, functions text, members json, columns text, labels json)
        JOIN tidemark_capture.hold h ON (h.log, h.load) = (p.log, p.load) AND h.receipt >= p.receipt AND h.lost IS NULL
        JOIN tidemark_capture.change_log l ON l.name = p.log AND l.format = {format}
        WHERE p.uptime = (SELECT min(token::text) FROM tidemark_capture.uptime)
          AND p.name = (SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class WHERE oid = p.oid)
          AND l.origin = concat_ws('/', (SELECT system_identifier FROM pg_control_system()),
                                   (SELECT oid FROM pg_database WHERE datname = current_database()),
                                   to_regclass('tidemark_capture.log_' || p.log)::oid)
          AND p.functions = (SELECT string_agg(concat(oid, '.', xmin), ' ' ORDER BY oid) FROM pg_proc
                             WHERE proname = ANY (ARRAY['row_' || p.log, 'truncate_' || p.log]::name[]))
          AND p.columns = (SELECT concat(count(*), ' ', sum(xmin::text::int8)) FROM pg_attribute
                           WHERE attrelid = p.oid AND attnum > 0 AND NOT attisdropped)
          AND (SELECT count(*) = count(*) FILTER (WHERE value = (
                        SELECT concat_ws(' ', relfilenode,
                          (SELECT string_agg(xmin::text, ' ' ORDER BY inhseqno) FROM pg_inherits WHERE inhrelid = c.oid AND inhrelid <> p.oid),
                          (SELECT string_agg(concat(oid, '.', xmin), ' ' ORDER BY tgtype) FROM pg_trigger
                           WHERE tgrelid = c.oid AND tgname IN ('tidemark_row_' || p.log, 'tidemark_truncate_' || p.log)))
                        FROM pg_class c WHERE c.oid = key::oid)
                      AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = key::oid AND p.members -> inhrelid::text IS NULL))
               FROM json_each_text(p.members))
          AND (SELECT count(*) = 0 FROM json_each_text(p.labels)
               WHERE value::int4 <> (SELECT hashtext(enumlabel) FROM pg_enum WHERE oid = key::oid))
          AND (SELECT count(*) = 0 FROM tidemark_capture.gap g
               WHERE g.log = p.log AND NOT pg_visible_in_snapshot(g.xid, p.since))""";

    /** A log that is whole has the row with xid 0. */
    private static final String UNWRITTEN =
            "(%d, ARRAY(SELECT xid FROM %s WHERE xid >= '%d' OR xid = ANY (%s) LIMIT 2) = '{0}')";

    private QuietTables() {}

    public static Set<Long> among(PostgresSource pinned, Map<Long, Position> positions) {
        List<Long> ids = List.copyOf(positions.keySet());
        Set<Long> quiet = new HashSet<>();
        for (int from = 0; from < ids.size(); from += AT_ONCE) {
            Map<Long, PostgresTriggerPosition> some = new HashMap<>();
            ids.subList(from, Math.min(from + AT_ONCE, ids.size()))
                    .forEach(id -> some.put(id, PostgresTriggerPosition.of(positions.get(id))));
            some.values()
                    .removeIf(position -> position.tables().size() > 1
                            || !position.views().isEmpty()
                            || !position.tables().get(0).isCovered());
            quiet.addAll(pinned.callPinned(connection -> among(connection, some)));
        }
        return quiet;
    }

    private static List<Long> among(Connection connection, Map<Long, PostgresTriggerPosition> positions)
            throws SQLException {
        String asked = Json.write(positions.entrySet().stream()
                .map(one -> describe(one.getKey(), one.getValue()))
                .toList());
        Statements.execute(connection, "SET LOCAL enable_seqscan = off; SET LOCAL jit = off");
        List<String> probes = PostgresSql.list(
                connection,
                AS_BEFORE.replace("{format}", String.valueOf(PostgresChangeLog.FORMAT)),
                (row, number) -> probe(row.getLong(1), Objects.requireNonNull(positions.get(row.getLong(1)))),
                asked);
        return probes.isEmpty()
                ? List.of()
                : PostgresSql.list(
                        connection,
                        "SELECT id FROM (VALUES " + String.join(", ", probes) + ") logs(id, quiet) WHERE quiet",
                        (row, number) -> row.getLong(1));
    }

    private static String probe(long id, PostgresTriggerPosition position) {
        TxSnapshot since = position.snapshot();
        List<Long> earlier = Stream.concat(Stream.of(0L), since.open().stream()).toList();
        return String.format(
                Locale.ROOT,
                UNWRITTEN,
                id,
                position.logs().get(0).name().table(),
                since.xmax(),
                Statements.numbers(earlier));
    }

    private static Map<String, Object> describe(long id, PostgresTriggerPosition position) {
        PostgresTableState table = position.tables().get(0);
        Map<Long, String> members = new HashMap<>();
        table.members()
                .forEach((oid, member) -> members.put(
                        oid,
                        member.file() + (member.link().isEmpty() ? "" : " " + member.link()) + " " + member.rowTrigger()
                                + " " + member.truncateTrigger()));
        long versions = table.columns().values().stream()
                .mapToLong(ColumnVersion::version)
                .sum();
        return Map.ofEntries(
                Map.entry("id", id),
                Map.entry("log", table.log().name().value()),
                Map.entry("name", table.log().table()),
                Map.entry("oid", table.oid()),
                Map.entry("load", position.load()),
                Map.entry("receipt", position.receipt()),
                Map.entry("since", position.snapshot()),
                Map.entry("uptime", String.valueOf(position.uptime())),
                Map.entry("functions", table.functions()),
                Map.entry("members", members),
                Map.entry("columns", table.columns().size() + " " + versions),
                Map.entry("labels", table.labels()));
    }
}
