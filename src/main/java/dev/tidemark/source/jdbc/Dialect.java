package dev.tidemark.source.jdbc;

import dev.tidemark.problem.Problem;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** What one kind of database does in its own way. An instance serves one configured connection. */
public interface Dialect {
    /** The name that users see, such as postgresql. It must be known while the server is down. */
    String vendor();

    SqlSyntax syntax();

    /** A new connection that works in UTC, and waits a limited time for locks. */
    Connection connect() throws SQLException;

    /** The failure as a problem, without the values that a server quotes in its messages. */
    Problem translate(SQLException failure);

    Instant clock(Connection connection) throws SQLException;

    /** The tables and views that our role can read. */
    List<Relation> tables(Connection connection) throws SQLException;

    /** The origin that a user means, in its unambiguous spelling. */
    Origin find(Connection connection, Origin typed) throws SQLException;

    /** What reading the origin needs; empty where the source cannot tell. */
    default List<Privilege> readPrivileges(Connection connection, Origin origin) throws SQLException {
        return List.of();
    }

    /** Begins a read-only transaction that sees all origins as of one instant, and locks them against DDL. */
    List<? extends JdbcSnapshot> begin(JdbcSession session, List<Origin> origins) throws SQLException;

    /** Ends what {@link #begin} began. */
    default void rollback(Connection connection) throws SQLException {
        if (!connection.getAutoCommit()) {
            connection.rollback();
            connection.setAutoCommit(true);
        }
    }

    /** Stops the connection's statement from another thread, and closes it. */
    default void abort(Connection connection) throws SQLException {
        connection.abort(Runnable::run);
    }
}
