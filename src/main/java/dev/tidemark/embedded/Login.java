package dev.tidemark.embedded;

import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The way into one database of the built-in server. */
record Login(int port, String database, String role, String password) implements JdbcConnectionDetails {

    @Override
    public String getJdbcUrl() {
        return "jdbc:postgresql://" + BuiltInPostgres.HOST + ":" + port + "/" + database;
    }

    @Override
    public String getUsername() {
        return role;
    }

    @Override
    public String getPassword() {
        return password;
    }

    /** One connection, opened when it is first used. */
    SingleConnectionDataSource session() {
        return new SingleConnectionDataSource(getJdbcUrl(), role, password, true);
    }

    @Override
    public String toString() {
        return getJdbcUrl();
    }
}
