package dev.tidemark.capture.log.mysql;

import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;

/**
 * The server behind a connection at one moment.
 *
 * @param id the number by which its events name it
 */
record BinlogSample(String identity, long id, boolean checksummed, BinlogServer.End end, long nanos) {
    private static final String SETTINGS = "SELECT @@server_id, @@global.binlog_checksum <> 'NONE'";

    static BinlogSample of(MysqlSource source) {
        return source.call(connection -> {
            BinlogServer log = new BinlogServer(connection);
            String identity = log.identity();
            BinlogServer.End end = log.end();
            return MysqlSql.list(
                            connection,
                            SETTINGS,
                            (row, number) -> new BinlogSample(
                                    identity, row.getLong(1), row.getBoolean(2), end, System.nanoTime()))
                    .get(0);
        });
    }
}
