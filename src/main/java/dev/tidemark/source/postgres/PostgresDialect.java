package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.Dialect;
import dev.tidemark.source.jdbc.JdbcSession;
import dev.tidemark.source.jdbc.SqlSyntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;

/** What PostgreSQL does in its own way. */
record PostgresDialect(PostgresConnections connections, PostgresErrors errors) implements Dialect {
    @Override
    public String vendor() {
        return "postgresql";
    }

    @Override
    public SqlSyntax syntax() {
        return new PostgresSyntax();
    }

    @Override
    public Connection connect() throws SQLException {
        return connections.open();
    }

    @Override
    public Problem translate(SQLException failure) {
        return errors.translate(failure);
    }

    @Override
    public Instant clock(Connection connection) throws SQLException {
        return PostgresSql.list(
                        connection, "SELECT clock_timestamp()", (row, number) -> row.getObject(1, OffsetDateTime.class))
                .get(0)
                .toInstant();
    }

    @Override
    public List<Relation> tables(Connection connection) throws SQLException {
        return PostgresCatalog.tables(connection);
    }

    @Override
    public Origin find(Connection connection, Origin typed) throws SQLException {
        return new Finder(connection, true).find(typed).origin();
    }

    @Override
    public List<Privilege> readPrivileges(Connection connection, Origin origin) throws SQLException {
        return ReadPrivileges.of(connection, new Finder(connection, true).find(origin));
    }

    @Override
    public List<PostgresSnapshot> begin(JdbcSession session, List<Origin> origins) throws SQLException {
        return SnapshotOpener.open(session, origins, List.of());
    }

    /**
     * Closing the socket frees our thread, but a server that sorts or waits for a lock notices only a cancel request.
     * That goes first, since a pooler passes on none for a client that has left.
     */
    @Override
    public void abort(Connection connection) throws SQLException {
        QueryExecutor executor = connection.unwrap(BaseConnection.class).getQueryExecutor();
        try {
            executor.sendQueryCancel();
        } finally {
            executor.abort();
        }
    }
}
