package dev.tidemark.capture.trigger.postgres.position;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.postgres.schema.GapReason;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.capture.trigger.postgres.schema.PostgresLogName;
import dev.tidemark.input.Json;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * All that a plan needs to know of a source. An empty delta asks nothing else. All but the logs' rows comes from one
 * statement, whose text is the same for all tables, since planning it takes far longer than running it. The rows are
 * looked at afterwards and so may be newer, which at worst makes an empty delta seem to have changes.
 */
public record Inspection(
        TxSnapshot snapshot, @Nullable String uptime, Map<Long, Long> views, List<LogStatus> statuses) {

    private static final String ALL = """
            SELECT json_build_object(
              'snapshot', pg_current_snapshot(),
              'uptime', (SELECT min(token::text) FROM tidemark_capture.uptime),
              'views', {views},
              'statuses', ARRAY[{statuses}])
            FROM (SELECT ?::pg_snapshot, ?::text, ?::text, ?::text, ?::json OFFSET 0) asked(since, installation, entity, subscriber, logs)""";

    /** Each look at the log has ORDER BY and LIMIT, which keeps even a generic plan on the index. */
    private static final String LOG_ROWS = """
        SELECT (SELECT xid FROM {log} ORDER BY xid LIMIT 1) IS DISTINCT FROM '0',
               (SELECT xid FROM {log} ORDER BY xid DESC LIMIT 1) >= pg_snapshot_xmax(since)
               OR EXISTS (SELECT FROM pg_snapshot_xip(since) open
                          WHERE open = (SELECT xid FROM {log} WHERE xid >= open ORDER BY xid LIMIT 1))
        FROM (SELECT ?::pg_snapshot OFFSET 0) asked(since)""";

    private static final String LOG_STATUS = forAnyLog("""
            (SELECT json_build_object(
              'state', json_build_object(
                'log', description,
                'oid', coalesce(ids[1]::bigint, 0),
                'functions', (SELECT coalesce(string_agg(concat(oid, '.', xmin), ' ' ORDER BY oid), '') FROM pg_proc
                              WHERE oid IN ({rowFunctionOid}, {truncateFunctionOid})),
                'members', (SELECT coalesce(json_object_agg(c.oid, json_build_object(
                              'name', c.relname, 'file', c.relfilenode::bigint,
                              'unlogged', c.relpersistence = 'u', 'foreign', c.relkind NOT IN ('r', 'p'),
                              'link', (SELECT coalesce(string_agg(xmin::text, ' ' ORDER BY inhseqno), '') FROM pg_inherits
                                       WHERE inhrelid = c.oid AND inhrelid <> ids[1]),
                              'rowTrigger', t.row_trigger, 'truncateTrigger', t.truncate_trigger)), '{}')
                            FROM pg_class c, LATERAL (
                              SELECT min(concat(oid, '.', xmin)) FILTER (WHERE tgtype = 29) AS row_trigger,
                                     min(concat(oid, '.', xmin)) FILTER (WHERE tgtype = 34) AS truncate_trigger
                              FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled = 'A' AND {wellFormed}) t
                            WHERE c.oid = ANY (ids)),
                'columns', {columns},
                    'labels', {labels}),
              'owned', (SELECT bool_and(pg_has_role(relowner, 'USAGE')) FROM pg_class WHERE oid = ANY (ids)),
              'format', l.format,
              'intact', l.definition = {definition},
              'moved', l.origin IS DISTINCT FROM {origin},
              'pruned', l.pruned,
              'hold', (SELECT json_build_object('load', h.load, 'receipt', h.receipt, 'lost', h.lost, 'reported', (
                              SELECT seen FROM tidemark_capture.hold
                              WHERE (log, installation, entity, subscriber, load)
                                  = ('heartbeat', h.installation, h.entity, h.subscriber, h.load)))
                          FROM tidemark_capture.hold h
                       WHERE (h.log, h.installation, h.entity, h.subscriber)
                           = ('{name}', asked.installation, asked.entity, asked.subscriber)),
              'gaps', ARRAY(SELECT json_build_object('reason', reason, 'since', since) FROM (
                              SELECT DISTINCT g.reason, g.since::text FROM tidemark_capture.gap g
                              WHERE g.log = '{name}' AND g.xid >= pg_snapshot_xmin(asked.since)
                                AND NOT pg_visible_in_snapshot(g.xid, asked.since)) gaps))
             FROM (SELECT description, description ->> 'name', {members}
                   FROM (SELECT asked.logs -> {place}) one(description) OFFSET 0) tree(description, log_name, ids)
             LEFT JOIN tidemark_capture.change_log l ON l.name = '{name}')""");

    /**
     * One log and its table.
     *
     * @param owned whether our role may add triggers to every member
     * @param intact whether the functions are as they were installed
     * @param moved whether the log was filled in another database, or has never been held
     * @param emptied whether somebody else has deleted the log's rows
     * @param pruned the log holds every change that this snapshot does not see
     * @param written whether the log has a change after the snapshot that was asked about
     */
    public record LogStatus(
            PostgresTableState state,
            boolean owned,
            int format,
            boolean intact,
            boolean moved,
            boolean emptied,
            @Nullable TxSnapshot pruned,
            @Nullable HoldStatus hold,
            boolean written,
            List<Missed> gaps) {

        /** The snapshot to read the log from, which a TRUNCATE under an older one moves back. */
        public TxSnapshot start(TxSnapshot from) {
            return Stream.concat(
                            Stream.of(from), gaps.stream().map(Missed::since).filter(Objects::nonNull))
                    .min(TxSnapshot.OLDEST_FIRST)
                    .orElseThrow();
        }

        public boolean reachesBackTo(TxSnapshot from) {
            return pruned != null && from.covers(pruned);
        }
    }

    /** @param reported the latest position that the state database has had, as the heartbeat tells */
    record HoldStatus(
            UUID load,
            long receipt,
            @Nullable String lost,
            @Nullable TxSnapshot reported) {}

    record Missed(GapReason reason, @Nullable TxSnapshot since) {}

    /** The source as it is now, with no interest in earlier changes. */
    public static Inspection of(
            Connection connection,
            CapturedSubscription subscription,
            List<PostgresChangeLog> logs,
            Collection<Long> views)
            throws SQLException {
        return of(connection, subscription, logs, views, TxSnapshot.LAST);
    }

    public static Inspection since(
            Connection connection, CapturedSubscription subscription, PostgresTriggerPosition position)
            throws SQLException {
        return of(connection, subscription, position.logs(), position.views().keySet(), position.snapshot());
    }

    private static Inspection of(
            Connection connection,
            CapturedSubscription subscription,
            List<PostgresChangeLog> logs,
            Collection<Long> views,
            TxSnapshot since)
            throws SQLException {
        String sql = Statements.fill(
                ALL,
                Map.of(
                        "views",
                                Statements.fill(
                                        SilentChanges.VIEWS, Map.of("views", Statements.numbers(new TreeSet<>(views)))),
                        "statuses",
                                Statements.join(
                                        IntStream.range(0, logs.size()).boxed().toList(),
                                        ",\n",
                                        place -> LOG_STATUS.replace("{place}", place.toString()))));
        CapturedEntity entity = subscription.entity();
        try {
            String json = Statements.strings(
                            connection,
                            sql,
                            since.toString(),
                            entity.installation(),
                            entity.name(),
                            subscription.subscriber(),
                            Json.write(logs))
                    .get(0);
            JsonNode all = Json.MAPPER.readTree(json);
            for (int i = 0; i < logs.size(); i++) {
                ObjectNode status = (ObjectNode) all.path("statuses").path(i);
                PostgresSql.list(
                        connection,
                        LOG_ROWS.replace("{log}", logs.get(i).name().table()),
                        (row, number) ->
                                status.put("emptied", row.getBoolean(1)).put("written", row.getBoolean(2)),
                        since.toString());
            }
            return Json.MAPPER.treeToValue(all, Inspection.class);
        } catch (SQLException e) {
            if (Statements.isMissingTable(e)) {
                throw TriggerProblems.gap("The change log of " + Statements.join(logs, " or ", PostgresChangeLog::table)
                        + " was removed from the source.");
            }
            throw e;
        }
    }

    private static String forAnyLog(String template) {
        return PostgresLogName.fillByExpression(
                "log_name",
                template.replace("{wellFormed}", PostgresChangeLog.WELL_FORMED),
                Map.of(
                        "members",
                        TableOids.membersOf("description ->> 'table'"),
                        "columns",
                        SilentChanges.COLUMNS,
                        "labels",
                        SilentChanges.LABELS,
                        "place",
                        "{place}"));
    }

    /** Whether the state database has had a later position than this one, and so has forgotten runs. */
    public boolean knowsOfLaterThan(PostgresTriggerPosition position) {
        HoldStatus hold = statuses.get(0).hold();
        return hold != null && hold.reported() != null && !position.snapshot().covers(hold.reported());
    }

    /** Whether there may be rows to deliver, or other columns to tell of. */
    public boolean differsFrom(PostgresTriggerPosition position) {
        return IntStream.range(0, statuses.size()).anyMatch(i -> {
            LogStatus status = statuses.get(i);
            PostgresTableState before = position.tables().get(i);
            return status.written()
                    || !status.gaps().isEmpty()
                    || !status.state().newSince(before).isEmpty()
                    || !status.state().columns().equals(before.columns());
        });
    }

    public List<PostgresTableState> states() {
        return statuses.stream().map(LogStatus::state).toList();
    }
}
