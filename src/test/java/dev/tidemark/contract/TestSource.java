package dev.tidemark.contract;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A database of any vendor, as the contract needs it. */
public interface TestSource {

    /** How the service connects. */
    ConnectionSettings settings();

    /** A new connection of an application, in auto-commit mode, for the caller to close. */
    Connection connect() throws SQLException;

    /** The column type for an instant with microseconds. */
    String instantType();

    /** The column type for a number that the database draws for each new row. */
    String serialType();

    /** A statement of the contract, as this database takes it. */
    default String spelled(String sql) {
        return sql;
    }

    /** Inserts rows, each given in parentheses, in one transaction. */
    default void insert(String table, List<String> rows) {
        execute("INSERT INTO " + table + " VALUES " + String.join(", ", rows));
    }

    /** Runs each statement in a transaction of its own. */
    default void execute(String... statements) {
        try (Connection connection = connect()) {
            for (String sql : statements) {
                execute(connection, sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs a statement in a transaction that stays open until the caller commits or closes it. */
    default Connection begin(String sql) throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        execute(connection, sql);
        return connection;
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    static TestSource postgres(TestDatabase database) {
        return postgres(database, database.settings());
    }

    static TestSource postgres(TestDatabase database, ConnectionSettings settings) {
        return new TestSource() {
            @Override
            public ConnectionSettings settings() {
                return settings;
            }

            @Override
            public Connection connect() {
                return database.connect();
            }

            @Override
            public String instantType() {
                return "timestamptz";
            }

            @Override
            public String serialType() {
                return "bigserial";
            }
        };
    }
}
