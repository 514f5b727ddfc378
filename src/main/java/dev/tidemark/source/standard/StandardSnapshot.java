package dev.tidemark.source.standard;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.jdbc.JdbcSession;
import dev.tidemark.source.jdbc.JdbcSnapshot;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An origin in a read-only transaction, which is as consistent as its dialect can make it without blocking writers. */
public final class StandardSnapshot extends JdbcSnapshot {
    private final StandardDialect dialect;
    private final String from;

    private StandardSnapshot(JdbcSession session, StandardDialect dialect, Relation relation, String from) {
        super(session, relation);
        this.dialect = dialect;
        this.from = from;
    }

    static StandardSnapshot open(JdbcSession session, StandardDialect dialect, Origin origin) throws SQLException {
        if (origin instanceof Origin.Table named) {
            StandardCatalog catalog = new StandardCatalog(session.connection(), dialect);
            StandardTable table = catalog.stored(named.name());
            return new StandardSnapshot(session, dialect, catalog.describe(table), table.sql(dialect.syntax()));
        }
        if (!(origin instanceof Origin.Query query)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "Give a table, a view or a query. A query may call a function.");
        }
        String from = "(" + StandardQueryText.statement(query.sql()) + ")";
        List<Column> columns = queryColumns(session, dialect, from);
        if (Set.copyOf(Column.names(columns)).size() < columns.size()) {
            throw ProblemCode.INVALID_DEFINITION.because("Two columns of the query have one name. Rename one with AS.");
        }
        return new StandardSnapshot(
                session, dialect, new Relation(origin, Relation.Kind.QUERY, columns, List.of(), List.of()), from);
    }

    /** A complaint about syntax or names can quote only the user's own query, so it is passed on. */
    private static List<Column> queryColumns(JdbcSession session, StandardDialect dialect, String from)
            throws SQLException {
        try {
            return dialect.columns(session.connection(), from, null).stream()
                    .map(column -> column.withNullable(true))
                    .toList();
        } catch (SQLException e) {
            if (dialect.state(e).startsWith("42") && dialect.translate(e).code() == ProblemCode.SOURCE_ERROR) {
                throw ProblemCode.INVALID_DEFINITION.because("The source refuses the query: " + e.getMessage());
            }
            throw e;
        }
    }

    @Override
    public String from(List<Filter> filters) {
        return from;
    }

    /** JDBC has no cheap way to ask. */
    @Override
    public @Nullable Long estimateRows(List<Filter> filters) {
        return null;
    }

    /** The largest value of a column among the matching rows, or with {@code groupBy} that of each group. */
    public RowCursor largest(String column, @Nullable String groupBy, List<Filter> filters) {
        Alias t = alias("t");
        String largest = "MAX(" + t.ref(column) + ")";
        String rows = fromWhere(filters)
                + dialect.settled(t.column(column), t.ref(column))
                        .map(" AND "::concat)
                        .orElse("");
        return groupBy == null
                ? stream(List.of(largest), rows, t.columns(List.of(column)))
                : stream(
                        List.of(largest, t.ref(groupBy)),
                        rows + " GROUP BY " + t.ref(groupBy),
                        t.columns(List.of(column, groupBy)));
    }

    @Override
    public RowCursor read(Selection selection) {
        if (!selection.after().isEmpty()) {
            requireNoTwin(selection);
        }
        return super.read(selection);
    }

    /** A collation may call two keys equal, such as 'a' and 'A'. Going on behind the one would skip the other. */
    private void requireNoTwin(Selection selection) {
        List<String> key = selection.key();
        List<Filter> same = new ArrayList<>(selection.filters());
        IntStream.range(0, key.size())
                .forEach(part -> same.add(
                        Filter.of(key.get(part), Filter.Op.EQ, selection.after().get(part))));
        Set<List<String>> spellings = new HashSet<>();
        try (RowCursor rows = super.read(Selection.of(key, same))) {
            while (rows.next() && spellings.size() < 2) {
                spellings.add(
                        IntStream.range(0, key.size()).mapToObj(rows::text).toList());
            }
        }
        if (spellings.size() > 1) {
            throw ProblemCode.INVALID_KEY.because(
                    "The run stopped at a key " + key + " that the source cannot tell from"
                            + " another, as when they differ only in case. Cancel the run, or choose a key that is unique there.");
        }
    }

    @Override
    protected RowCursor fetch(Select select) {
        return new StandardCursor(session, dialect, select);
    }
}
