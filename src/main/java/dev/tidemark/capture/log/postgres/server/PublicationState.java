package dev.tidemark.capture.log.postgres.server;

import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.input.Json;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that a plan needs to know of a source, from one statement and so from one snapshot.
 *
 * @param logEnd every commit that the snapshot sees is in the log before this position
 * @param origin which log the reader must follow; null while there is no publication
 * @param publication its version; null unless it sends all that is needed
 * @param views by oid: a hash of each view that the entity reads
 */
public record PublicationState(
        TxSnapshot snapshot,
        long logEnd,
        @Nullable String origin,
        @Nullable String publication,
        Map<Long, Long> views,
        List<PublishedTable> tables) {
    private static final String ALL = """
        SELECT json_build_object(
            'snapshot', pg_current_snapshot(),
            'logEnd', pg_current_wal_insert_lsn() - '0/0',
            'origin', {origin},
            'publication', CASE WHEN {sound} THEN concat(p.oid, '.', p.xmin) END,
            'views', {views},
            'tables', ARRAY({tables}))
        FROM (SELECT) one LEFT JOIN pg_publication p ON p.pubname = '{name}'""";

    private static final String TABLE = """
        SELECT json_build_object(
            'name', asked.watched,
            'oid', coalesce(ids[1]::bigint, 0),
            'members', (SELECT coalesce(json_object_agg(c.oid, json_build_object(
                            'name', format('%s.%I', c.relnamespace::regnamespace, c.relname),
                            'link', (SELECT coalesce(string_agg(xmin::text, ' ' ORDER BY inhseqno), '') FROM pg_inherits
                                     WHERE inhrelid = c.oid AND inhrelid <> ids[1]),
                            'file', c.relfilenode::bigint,
                            'loggable', c.oid >= 16384 AND (c.relkind = 'p' OR c.relkind = 'r' AND c.relpersistence = 'p'),
                            'published', {published}::bigint, 'full', c.relreplident = 'f',
                            'identity', {identity}, 'obstacle', {obstacle})), '{}')
                        FROM pg_class c WHERE c.oid = ANY (ids)),
            'columns', {columns},
            'labels', {labels},
            'unlogged', ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = ids[1] AND NOT attisdropped
                              AND (attgenerated = 'v' OR attgenerated = 's' AND current_setting('server_version_num')::int < 180000)))
         FROM unnest((SELECT ?::text[])) WITH ORDINALITY asked(watched, place), LATERAL (SELECT {members} OFFSET 0) tree(ids) ORDER BY place""";

    public static PublicationState of(
            Connection connection, PublicationDdl publication, List<String> tables, Collection<Long> views)
            throws SQLException {
        // The text stays the same from run to run, and a subquery hides the tables, so the server plans it once.
        String sql = publication.fill(
                ALL,
                Map.of(
                        "origin", publication.fill(ReplicationSlot.ORIGIN),
                        "views",
                                Statements.fill(
                                        SilentChanges.VIEWS, Map.of("views", Statements.numbers(new TreeSet<>(views)))),
                        "tables",
                                publication.fill(
                                        TABLE,
                                        Map.of(
                                                "members",
                                                TableOids.membersOf("asked.watched"),
                                                "columns",
                                                SilentChanges.COLUMNS,
                                                "labels",
                                                SilentChanges.LABELS))));
        return Json.read(
                Statements.strings(connection, sql, (Object) tables.toArray(String[]::new))
                        .get(0),
                PublicationState.class);
    }

    /** Whether this is a later moment of the same log, under the same publication. */
    public boolean continues(PublicationState before) {
        return Objects.equals(origin, before.origin)
                && Objects.equals(publication, before.publication)
                && snapshot.covers(before.snapshot);
    }
}
