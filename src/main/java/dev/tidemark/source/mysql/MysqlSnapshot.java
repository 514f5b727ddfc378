package dev.tidemark.source.mysql;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One REPEATABLE READ, READ ONLY transaction. Its origin is locked against DDL before the first read fixes its view. */
public final class MysqlSnapshot implements Snapshot {
    private final Session session;
    private final @Nullable MysqlTable table;
    private final String from;
    private final Relation relation;
    private @Nullable RowCursor open;

    /** A statement that reads no row still takes its tables' metadata locks, which last as long as the transaction. */
    MysqlSnapshot(Session session, Origin origin) throws SQLException {
        this.session = session;
        session.beginReading();
        Connection connection = session.driverConnection();
        if (origin instanceof Origin.Table named) {
            MysqlCatalog catalog = new MysqlCatalog(connection);
            table = catalog.exactly(named.name()).orElseThrow(() -> MysqlCatalog.missing(named.name()));
            from = table.sql();
            MysqlSql.execute(connection, "SELECT 1 FROM " + from + " LIMIT 0");
            relation = catalog.describe(table);
        } else if (origin instanceof Origin.Query query) {
            table = null;
            from = "(" + MysqlQueryText.statement(query.sql()) + ")";
            relation = new Relation(origin, Relation.Kind.QUERY, resultColumns(connection, from), List.of(), List.of());
        } else {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "MySQL and MariaDB have no functions that return rows. Give a table, a view or a query.");
        }
    }

    @Override
    public Relation relation() {
        return relation;
    }

    /** The table or view; empty for a query. */
    public Optional<MysqlTable> table() {
        return Optional.ofNullable(table);
    }

    /** The origin as a FROM item without its alias. */
    public String from() {
        return from;
    }

    public MysqlAlias alias(String name) {
        return new MysqlAlias(name, relation);
    }

    /** Runs {@code work} in this transaction, while no cursor is open, and translates its failure. */
    public <T> T call(MysqlSource.Work<T> work) {
        try {
            return work.run(session.driverConnection());
        } catch (SQLException e) {
            throw session.translate(e);
        }
    }

    /** Only for a table: explaining a view needs a privilege of its own. */
    @Override
    public @Nullable Long estimateRows(List<Filter> filters) {
        if (relation.kind() != Relation.Kind.TABLE) {
            return null;
        }
        String explain = "EXPLAIN FORMAT=TRADITIONAL SELECT 1 FROM " + from + " t WHERE "
                + alias("t").matches(filters);
        return call(connection -> MysqlSql.list(connection, explain, (row, number) -> row.getLong("rows"))
                .get(0));
    }

    @Override
    public RowCursor read(Selection selection) {
        MysqlAlias t = alias("t");
        List<Column> columns = new ArrayList<>(t.columns(selection.columns()));
        List<String> values =
                new ArrayList<>(selection.columns().stream().map(t::ref).toList());
        for (Filter flag : selection.flags()) {
            values.add(t.matches(List.of(flag)) + " IS TRUE");
            columns.add(Column.of("flag" + values.size(), ColumnType.BOOLEAN, "boolean"));
        }
        // NULL is smallest here, so it comes last by itself.
        String order = Stream.concat(
                        t.order(selection.key()).stream(),
                        selection.thenDescending().stream().map(name -> t.ref(name) + " DESC"))
                .collect(Collectors.joining(", "));
        String rest = "FROM " + from + " t WHERE " + t.matches(selection.filters())
                + " AND " + t.after(selection.key(), selection.after())
                + (order.isEmpty() ? "" : " ORDER BY " + order)
                + (selection.limit() == null ? "" : " LIMIT " + selection.limit());
        return stream(values, rest, columns, selection.limit() != null);
    }

    /**
     * Streams any SELECT.
     *
     * @param values its select list, with the types of {@code columns}
     * @param rest from FROM on
     */
    public RowCursor stream(List<String> values, String rest, List<Column> columns) {
        return stream(values, rest, columns, false);
    }

    @Override
    public void close() {
        closeCursor();
        session.close();
    }

    private RowCursor stream(List<String> values, String rest, List<Column> columns, boolean few) {
        closeCursor();
        try {
            open = new PacketCursor(session, values, rest, columns, few);
            return open;
        } catch (SQLException e) {
            session.abort();
            throw session.translate(e);
        }
    }

    private void closeCursor() {
        if (open != null) {
            open.close();
            open = null;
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
