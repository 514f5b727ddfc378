package dev.tidemark.source.standard;

import dev.tidemark.rows.Column;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.JdbcSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** A database that is read through JDBC's own interfaces, with what its pointers ask of it. */
public final class StandardSource extends JdbcSource {
    private final StandardDialect standard;

    StandardSource(Endpoint endpoint, StandardDialect dialect) {
        super(endpoint.name(), endpoint.settings(), endpoint.limits(), dialect);
        this.standard = dialect;
    }

    /** Reading metadata may leave a transaction open even under auto-commit, whose old snapshot would hide new tables. */
    @Override
    public <T> T call(Work<T> work) {
        return super.call(connection -> {
            try {
                return work.run(connection);
            } finally {
                endTransaction(connection);
            }
        });
    }

    private static void endTransaction(Connection connection) throws SQLException {
        if (!connection.isClosed() && connection.getMetaData().supportsTransactions()) {
            connection.setAutoCommit(false);
            connection.rollback();
            connection.setAutoCommit(true);
        }
    }

    /** Each table takes two queries to describe, and an SAP system has a hundred thousand. */
    @Override
    public List<Relation> tables(String after, int enough) {
        return call(connection -> new StandardCatalog(connection, standard).readable(after, enough));
    }

    /** How far the server's own time is from UTC at present. */
    public ZoneOffset offset() {
        return call(standard::now).getOffset();
    }

    /** Whether an index of the table begins with these columns, and can serve a comparison of the last. */
    public boolean isIndexed(Relation table, List<String> columns) {
        Column last = table.column(columns.get(columns.size() - 1));
        if (!standard.syntax().againstLiteral(last, "c").equals("c")) {
            return false;
        }
        String name = ((Origin.Table) table.origin()).name();
        return Stream.concat(
                        Stream.of(table.primaryKey()),
                        call(connection -> new StandardCatalog(connection, standard).indexes(name)).stream())
                .anyMatch(index -> Collections.indexOfSubList(index, columns) == 0);
    }
}
