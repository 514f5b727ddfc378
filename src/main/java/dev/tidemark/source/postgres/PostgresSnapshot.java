package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One REPEATABLE READ, READ ONLY transaction, with its origin locked against DDL. */
public final class PostgresSnapshot implements Snapshot {
    private static final Pattern PLANNED_ROWS = Pattern.compile("rows=(\\d{1,18}) width=\\d+\\)$");
    private static final Duration TRIAL = Duration.ofSeconds(2);

    private final Session session;
    private final Located located;
    private final Relation relation;
    private @Nullable CopyStream open;

    PostgresSnapshot(Session session, Located located, Relation relation) {
        this.session = session;
        this.located = located;
        this.relation = relation;
    }

    @Override
    public Relation relation() {
        return relation;
    }

    /** The table or view as it was locked; empty for a query or function. */
    public Optional<PostgresTable> table() {
        return located instanceof Located.Table found ? Optional.of(found.table()) : Optional.empty();
    }

    /** The origin as a FROM item without its alias. A function that takes filters gets these; apply them too. */
    public String from(List<Filter> filters) {
        return located.from(filters);
    }

    public Alias alias(String name) {
        return new Alias(name, relation.columns());
    }

    /** For other statements in this transaction, while no cursor is open. The snapshot closes it. */
    public Connection connection() {
        return session.connection();
    }

    /** Runs {@code work} on {@link #connection()}, and translates its failure. */
    public <T> T call(PostgresSource.Work<T> work) {
        try {
            return work.run(connection());
        } catch (SQLException e) {
            throw session.translate(e);
        }
    }

    @Override
    public @Nullable Long estimateRows(List<Filter> filters) {
        if (located instanceof Located.Function) {
            return null;
        }
        String explain = "EXPLAIN SELECT FROM " + from(filters) + " t WHERE "
                + alias("t").matches(filters);
        try (Statement statement = connection().createStatement()) {
            statement.setEscapeProcessing(false);
            try (ResultSet plan = statement.executeQuery(explain)) {
                Matcher rows = PLANNED_ROWS.matcher(plan.next() ? plan.getString(1) : "");
                return rows.find() ? Long.valueOf(rows.group(1)) : null;
            }
        } catch (SQLException e) {
            throw session.translate(e, explain, relation.columns());
        }
    }

    @Override
    public RowCursor read(Selection selection) {
        Alias t = alias("t");
        List<Column> columns = new ArrayList<>(t.columns(selection.columns()));
        List<String> values =
                new ArrayList<>(selection.columns().stream().map(t::ref).toList());
        for (Filter flag : selection.flags()) {
            values.add(t.matches(List.of(flag)) + " IS TRUE");
            columns.add(Column.of("flag" + values.size(), ColumnType.BOOLEAN, "boolean"));
        }
        String order = Stream.concat(
                        selection.key().stream().map(t::ref),
                        selection.thenDescending().stream().map(name -> t.ref(name) + " DESC NULLS LAST"))
                .collect(Collectors.joining(", "));
        String select = "SELECT " + String.join(", ", values) + " FROM " + from(selection.filters()) + " t"
                + " WHERE " + t.matches(selection.filters()) + " AND " + t.after(selection.key(), selection.after())
                + (order.isEmpty() ? "" : " ORDER BY " + order)
                + (selection.limit() == null ? "" : " LIMIT " + selection.limit());
        return copy(select, columns);
    }

    /** Streams any SELECT. Its values must have the types of {@code columns}, in that order; names do not matter. */
    public RowCursor copy(String select, List<Column> columns) {
        closeCursor();
        String sql = CopyCursor.statement(select, columns);
        open = new CopyStream(session, sql, relation.columns(), this::checkLateLocks);
        return new CopyCursor(open, columns);
    }

    /** Whether a query or function writes shows only when it runs. One that takes long gets the benefit of the doubt. */
    void tryOut() {
        boolean runsCode = table().isEmpty();
        try {
            session.execute("SET LOCAL statement_timeout = " + TRIAL.toMillis());
            if (runsCode) {
                session.execute("SELECT pg_column_size(ROW(t.*)) FROM " + from(List.of()) + " t LIMIT 1");
            } else {
                String columns = alias("t").list(Column.names(relation.columns()));
                session.execute("SELECT " + columns + " FROM " + from(List.of()) + " t LIMIT 0");
            }
        } catch (SQLException e) {
            Problem problem = session.translate(e);
            // A function may well refuse to run without filters.
            boolean excused = located instanceof Located.Function && problem.code() == ProblemCode.SOURCE_ERROR;
            if (!excused && !"57014".equals(e.getSQLState())) {
                throw problem;
            }
        }
    }

    /** A function locks its tables only when it runs, after the snapshot was taken. */
    private void checkLateLocks() {
        if (relation.kind() == Relation.Kind.FUNCTION
                || relation.kind() == Relation.Kind.QUERY
                || relation.kind() == Relation.Kind.VIEW) {
            List<String> replaced = call(SnapshotOpener::replaced);
            if (!replaced.isEmpty()) {
                throw SnapshotOpener.stale(replaced);
            }
        }
    }

    @Override
    public void close() {
        try {
            closeCursor();
        } finally {
            session.close();
        }
    }

    private void closeCursor() {
        if (open != null) {
            open.close();
            open = null;
        }
    }
}
