package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Lineage;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.jdbc.JdbcSession;
import dev.tidemark.source.jdbc.JdbcSnapshot;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An origin in a REPEATABLE READ, READ ONLY transaction, locked against DDL and read with COPY. */
public final class PostgresSnapshot extends JdbcSnapshot {
    private static final Pattern PLANNED_ROWS = Pattern.compile("rows=(\\d{1,18}) width=\\d+\\)$");
    private static final Duration TRIAL = Duration.ofSeconds(2);

    /** A sample is of whole pages, whose rows are often neighbours, so each range needs some dozens of them. */
    private static final int SAMPLED_ROWS_A_RANGE = 5000;

    /** The first key of each part of the sample but the first. */
    private static final String SPLIT_POINTS = """
            FROM (SELECT DISTINCT ON (tidemark_part) *
                  FROM (SELECT %1$s, ntile(%2$d) OVER (ORDER BY %1$s) AS tidemark_part
                        FROM %3$s t TABLESAMPLE SYSTEM (%4$s) WHERE %5$s) t
                  WHERE tidemark_part > 1 ORDER BY tidemark_part, %1$s) t
            ORDER BY tidemark_part""";

    private static final String RENAMED =
            "SELECT name FROM (SELECT ?::text) known(name) WHERE to_regclass(name) IS DISTINCT FROM ?::int8::oid";

    private final Located located;

    PostgresSnapshot(JdbcSession session, Located located, Relation relation) {
        super(session, relation);
        this.located = located;
    }

    /** The table or view as it was locked; empty for a query or function. */
    public Optional<PostgresTable> table() {
        return located instanceof Located.Table found ? Optional.of(found.table()) : Optional.empty();
    }

    @Override
    public String from(List<Filter> filters) {
        return located.from(filters);
    }

    @Override
    public Lineage lineage() {
        return call(connection -> PostgresLineage.read(connection, relation(), from(List.of())));
    }

    @Override
    public @Nullable Long estimateRows(List<Filter> filters) {
        if (located instanceof Located.Function) {
            return null;
        }
        String explain = "EXPLAIN SELECT " + fromWhere(filters);
        try (Statement statement = connection().createStatement()) {
            statement.setEscapeProcessing(false);
            try (ResultSet plan = statement.executeQuery(explain)) {
                Matcher rows = PLANNED_ROWS.matcher(plan.next() ? plan.getString(1) : "");
                return rows.find() ? Long.valueOf(rows.group(1)) : null;
            }
        } catch (SQLException e) {
            throw translate(e, explain);
        }
    }

    /** Without the primary key's index, each range would scan the whole table. */
    @Override
    public List<List<String>> splitPoints(Selection selection, int ranges, long rows) {
        List<String> key = selection.key();
        if (key.isEmpty() || !key.equals(relation().primaryKey())) {
            return List.of();
        }
        Alias t = alias("t");
        double percent = Math.min(100, 100.0 * ranges * SAMPLED_ROWS_A_RANGE / Math.max(rows, 1));
        String rest = String.format(
                Locale.ROOT,
                SPLIT_POINTS,
                t.list(key),
                ranges,
                from(List.of()),
                percent,
                t.matches(selection.filters()));
        List<List<String>> points = new ArrayList<>();
        try (RowCursor found = stream(key.stream().map(t::ref).toList(), rest, t.columns(key))) {
            while (found.next()) {
                points.add(IntStream.range(0, key.size())
                        .mapToObj(part -> Objects.requireNonNull(found.text(part)))
                        .toList());
            }
        }
        return points;
    }

    @Override
    public Optional<Shared> share() {
        String exported = call(connection -> PostgresSql.strings(connection, "SELECT pg_export_snapshot()"))
                .get(0);
        return Optional.of(cancellation ->
                session.openSpare(cancellation, spare -> SnapshotOpener.join(spare, exported, located, relation())));
    }

    /** Streams any SELECT. Its values must have the types of {@code columns}, in that order; names do not matter. */
    public RowCursor copy(String select, List<Column> columns) {
        return stream(List.of("*"), "FROM (" + select + ") whole", columns);
    }

    @Override
    protected RowCursor fetch(Select select) {
        String query = "SELECT " + String.join(", ", select.values()) + " " + select.rest();
        String sql = CopyCursor.statement(query, select.columns());
        CopyStream stream = new CopyStream(
                session,
                sql,
                this::checkLateLocks,
                failure -> InvalidText.explain(session, failure, query, select.columns())
                        .orElseGet(() -> translate(failure, sql)));
        return new CopyCursor(stream, select.columns());
    }

    /** Whether a query or function writes shows only when it runs. One that takes long gets the benefit of the doubt. */
    @Override
    protected void tryOut() {
        boolean runsCode = table().isEmpty();
        try {
            PostgresSql.execute(connection(), "SET LOCAL statement_timeout = " + TRIAL.toMillis());
            if (runsCode) {
                PostgresSql.execute(
                        connection(), "SELECT pg_column_size(ROW(t.*)) FROM " + from(List.of()) + " t LIMIT 1");
            } else {
                String columns = alias("t").list(Column.names(relation().columns()));
                PostgresSql.execute(connection(), "SELECT " + columns + " FROM " + from(List.of()) + " t LIMIT 0");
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

    /**
     * A function locks its tables only when it runs, after the snapshot was taken. And no lock keeps a schema from being
     * renamed, which gives a table's name to another.
     */
    private void checkLateLocks() {
        List<String> replaced = switch (relation().kind()) {
            case FUNCTION, QUERY, VIEW -> call(SnapshotOpener::replaced);
            default -> {
                PostgresTable table = table().orElseThrow();
                yield call(connection -> PostgresSql.strings(connection, RENAMED, table.sql(), table.oid()));
            }
        };
        if (!replaced.isEmpty()) {
            throw SnapshotOpener.stale(replaced);
        }
    }

    private Problem translate(SQLException failure, String sql) {
        return PostgresErrors.misfit(failure, sql, relation().columns()).orElseGet(() -> session.translate(failure));
    }
}
