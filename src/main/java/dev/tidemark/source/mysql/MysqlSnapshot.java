package dev.tidemark.source.mysql;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Lineage;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.JdbcSession;
import dev.tidemark.source.jdbc.JdbcSnapshot;
import dev.tidemark.source.jdbc.MissingTable;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An origin in a REPEATABLE READ, READ ONLY transaction, locked against DDL before the first read fixes its view. */
public final class MysqlSnapshot extends JdbcSnapshot {
    private final @Nullable MysqlTable table;
    private final String from;

    private MysqlSnapshot(JdbcSession session, Relation relation, @Nullable MysqlTable table, String from) {
        super(session, relation);
        this.table = table;
        this.from = from;
    }

    /** A statement that reads no row still takes its tables' metadata locks, which last as long as the transaction. */
    static MysqlSnapshot lock(JdbcSession session, Origin origin) throws SQLException {
        Connection connection = session.connection();
        if (origin instanceof Origin.Table named) {
            MysqlCatalog catalog = new MysqlCatalog(connection);
            MysqlTable table = catalog.exactly(named.name()).orElseThrow(() -> new MissingTable(named.name()));
            MysqlSql.execute(connection, "SELECT 1 FROM " + table.sql() + " LIMIT 0");
            return new MysqlSnapshot(session, catalog.describe(table), table, table.sql());
        }
        if (origin instanceof Origin.Query query) {
            String from = "(" + MysqlQueryText.statement(query.sql()) + ")";
            Relation relation =
                    new Relation(origin, Relation.Kind.QUERY, resultColumns(connection, from), List.of(), List.of());
            return new MysqlSnapshot(session, relation, null, from);
        }
        throw ProblemCode.INVALID_DEFINITION.because(
                "MySQL and MariaDB have no functions that return rows. Give a table, a view or a query.");
    }

    /** The table or view; empty for a query. */
    public Optional<MysqlTable> table() {
        return Optional.ofNullable(table);
    }

    /** The origin as a FROM item without its alias. */
    public String from() {
        return from;
    }

    @Override
    public String from(List<Filter> filters) {
        return from;
    }

    @Override
    public Lineage lineage() {
        return call(connection -> MysqlLineage.read(connection, relation(), from));
    }

    /** Only for a table: explaining a view needs a privilege of its own. */
    @Override
    public @Nullable Long estimateRows(List<Filter> filters) {
        if (relation().kind() != Relation.Kind.TABLE) {
            return null;
        }
        String explain = "EXPLAIN FORMAT=TRADITIONAL SELECT 1 " + fromWhere(filters);
        return call(connection -> MysqlSql.list(connection, explain, (row, number) -> row.getLong("rows"))
                .get(0));
    }

    @Override
    protected RowCursor fetch(Select select) {
        try {
            return new PacketCursor(session, select);
        } catch (SQLException e) {
            session.abort();
            throw session.translate(e);
        }
    }

    private static List<Column> resultColumns(Connection connection, String from) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSetMetaData result = statement
                    .executeQuery("SELECT * FROM " + from + " t LIMIT 0")
                    .getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int index = 1; index <= result.getColumnCount(); index++) {
                columns.add(MysqlTypes.column(result, index));
            }
            return columns;
        }
    }
}
