package dev.tidemark.capture.pointer.mysql;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.pointer.dialect.PointerDialect;
import dev.tidemark.capture.pointer.dialect.SourceIdentity;
import dev.tidemark.capture.pointer.guard.OpenTransaction;
import dev.tidemark.capture.pointer.watermark.Zones;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

@Component
class MysqlPointers implements PointerDialect {
    private static final String INDEXES = """
            SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS
            WHERE INDEX_TYPE = 'BTREE' AND %s ORDER BY SEQ_IN_INDEX""";

    private static final String IDENTITY = """
            SELECT CAST(CREATE_TIME AS CHAR),
                   (SELECT MAX(1) FROM information_schema.COLUMNS
                    WHERE %1$s AND COLUMN_NAME = %2$s AND EXTRA LIKE '%%auto_increment%%') * AUTO_INCREMENT - 1
            FROM information_schema.TABLES WHERE %1$s""";

    /** MySQL 8 would answer from a cache that is up to a day old. MariaDB has none, and skips the comment. */
    private static final String FRESH_STATISTICS =
            "SET @tidemark = NULL /*!80003 , information_schema_stats_expiry = 0 */";

    private static final Pattern SERVER = Pattern.compile("//[^/?]*");

    /** By the server's address, as connections to several of its databases share its cache. */
    private final Map<String, MysqlWriters> writers = new ConcurrentHashMap<>();

    @Override
    public boolean serves(Source source) {
        return source instanceof MysqlSource;
    }

    @Override
    public List<Privilege> guardPrivileges(Source source) {
        return mysql(source).callAsGranted(connection -> List.of(new MysqlCatalog(connection).process()));
    }

    @Override
    public Optional<String> blindSpot(CapturedEntity entity, Relation relation) {
        String remedy = ", or set delta.safetyUpper above the longest transaction.";
        return mysql(entity.source()).callAsGranted(connection -> {
            Privilege process = new MysqlCatalog(connection).process();
            if (!process.held()) {
                return Optional.of("The guard is OFF: our user cannot see open transactions, so a row that commits"
                        + " late is lost. Run " + process.grant() + remedy);
            }
            if (new MysqlCatalog(connection).isReplica()) {
                return Optional.of("The guard is OFF: the source is a replica or a cluster node, which does not show"
                        + " the transactions of other servers. Connect to the only writer" + remedy);
            }
            Optional<MysqlTable> table = entity.origin() instanceof Origin.Table named
                    ? new MysqlCatalog(connection).exactly(named.name())
                    : Optional.empty();
            return table.filter(found -> !found.engine().matches("(?i)|InnoDB|MyISAM|Aria|MEMORY"))
                    .map(found -> "The guard is OFF: the server does not show the transactions of the engine "
                            + found.engine() + ". Use InnoDB" + remedy);
        });
    }

    @Override
    public List<OpenTransaction> openTransactions(CapturedEntity entity) {
        Matcher server = SERVER.matcher(entity.source().settings().url());
        return writers.computeIfAbsent(server.find() ? server.group() : "", address -> new MysqlWriters())
                .list(mysql(entity.source()));
    }

    /** With an index on both columns the server jumps from range to range by itself. */
    @Override
    public RowCursor largest(Snapshot view, String column, @Nullable String rangeBy, List<Filter> filters) {
        MysqlSnapshot snapshot = (MysqlSnapshot) view;
        Alias t = snapshot.alias("t");
        String largest = "MAX(" + t.ref(column) + ")";
        String rows = "FROM " + snapshot.from() + " t WHERE " + t.matches(filters);
        return rangeBy == null
                ? snapshot.stream(List.of(largest), rows, t.columns(List.of(column)))
                : snapshot.stream(
                        List.of(largest, t.ref(rangeBy)),
                        rows + " GROUP BY " + t.ref(rangeBy),
                        t.columns(List.of(column, rangeBy)));
    }

    @Override
    public SourceIdentity identity(Snapshot view, @Nullable String counted) {
        MysqlSnapshot snapshot = (MysqlSnapshot) view;
        MysqlTable table = snapshot.table().filter(found -> !found.isView()).orElse(null);
        if (table == null) {
            return SourceIdentity.UNKNOWN;
        }
        String query = IDENTITY.formatted(table.asCondition(), MysqlSql.text(Objects.requireNonNullElse(counted, "")));
        return snapshot.call(connection -> {
            MysqlSql.execute(connection, FRESH_STATISTICS);
            return MysqlSql.list(
                            connection,
                            query,
                            (row, number) -> new SourceIdentity(null, row.getString(1), null, row.getBigDecimal(2)))
                    .stream()
                    .findFirst()
                    .orElse(SourceIdentity.UNKNOWN);
        });
    }

    /** Of its system's zone the server knows only an abbreviation, and only UTC is unmistakable. */
    @Override
    public ServerZone zone(Source source) {
        String name = mysql(source)
                .call(
                        connection -> MysqlSql.strings(
                                connection,
                                "SELECT IF(@@global.time_zone = 'SYSTEM', CONCAT('SYSTEM ', @@system_time_zone), @@global.time_zone)"))
                .get(0);
        return new ServerZone(
                Zones.find(name.equals("SYSTEM UTC") ? "UTC" : name).orElseThrow(() -> Zones.unknownOnServer(name)),
                null);
    }

    /** Under a view or query this cannot be told, since EXPLAIN needs more than SELECT there. */
    @Override
    public boolean isIndexed(CapturedEntity entity, Relation relation, String column, List<Filter> range) {
        if (relation.kind() != Relation.Kind.TABLE) {
            return true;
        }
        String rangeBy = Delta.Pointer.of(entity).rangeBy();
        List<String> wanted = rangeBy == null ? List.of(column) : List.of(rangeBy, column);
        Map<String, List<String>> indexes = new HashMap<>();
        mysql(entity.source())
                .call(connection -> MysqlSql.list(
                        connection,
                        INDEXES.formatted(table(connection, entity).asCondition()),
                        (row, number) -> indexes.computeIfAbsent(row.getString(1), index -> new ArrayList<>())
                                .add(row.getString(2))));
        return indexes.values().stream().anyMatch(columns -> Collections.indexOfSubList(columns, wanted) == 0);
    }

    private static MysqlTable table(Connection connection, CapturedEntity entity) throws SQLException {
        return new MysqlCatalog(connection).find(((Origin.Table) entity.origin()).name());
    }

    private static MysqlSource mysql(Source source) {
        return (MysqlSource) source;
    }
}
