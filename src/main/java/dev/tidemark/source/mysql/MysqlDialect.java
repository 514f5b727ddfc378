package dev.tidemark.source.mysql;

import dev.tidemark.input.Moment;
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
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What MySQL and MariaDB do in their own way. */
record MysqlDialect(String vendor, MysqlConnections connections, MysqlErrors errors) implements Dialect {
    @Override
    public SqlSyntax syntax() {
        return new MysqlSyntax();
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
        String now = MysqlSql.strings(connection, "SELECT CAST(UTC_TIMESTAMP(6) AS CHAR)")
                .get(0);
        return Moment.parse("The source's clock", now).instant(ZoneOffset.UTC);
    }

    @Override
    public List<Relation> tables(Connection connection) throws SQLException {
        return new MysqlCatalog(connection).all();
    }

    @Override
    public Origin find(Connection connection, Origin typed) throws SQLException {
        return typed instanceof Origin.Table table
                ? new MysqlCatalog(connection).find(table.name()).origin()
                : typed;
    }

    /** The stored name is SQL already, and a table that our user may not read is not in its catalogue. */
    @Override
    public List<Privilege> readPrivileges(Connection connection, Origin origin) throws SQLException {
        if (!(origin instanceof Origin.Table table)) {
            return List.of();
        }
        MysqlCatalog catalog = new MysqlCatalog(connection);
        Optional<MysqlTable> found = catalog.exactly(table.name());
        boolean held = found.isPresent()
                && catalog.mayRun("SELECT 1 FROM " + found.get().sql() + " LIMIT 0");
        String grant = "GRANT SELECT ON " + table.name() + " TO " + catalog.account();
        return List.of(new Privilege("SELECT", table.name(), held, grant));
    }

    @Override
    public List<MysqlSnapshot> begin(JdbcSession session, List<Origin> origins) throws SQLException {
        MysqlSql.execute(session.connection(), "START TRANSACTION READ ONLY");
        List<MysqlSnapshot> snapshots = new ArrayList<>();
        for (Origin origin : origins) {
            snapshots.add(MysqlSnapshot.lock(session, origin));
        }
        return snapshots;
    }

    @Override
    public void rollback(Connection connection) throws SQLException {
        MysqlSql.execute(connection, "ROLLBACK");
    }
}
