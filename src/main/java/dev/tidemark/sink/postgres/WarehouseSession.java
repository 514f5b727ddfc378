package dev.tidemark.sink.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;

/** One transaction in a target. Every method fails with a problem that holds no row data. */
public final class WarehouseSession {
    private final Connection connection;
    private final Warehouse warehouse;
    private final Set<String> warnings = new LinkedHashSet<>();
    private final TemporaryTables temporaries = new TemporaryTables(this);

    /** Writes rows in a format of COPY. */
    public interface CopyData {
        void writeTo(OutputStream out) throws IOException;
    }

    WarehouseSession(Connection connection, Warehouse warehouse) {
        this.connection = connection;
        this.warehouse = warehouse;
    }

    Warehouse warehouse() {
        return warehouse;
    }

    /** Notes something for the user that does not stop the run. */
    public void warn(String warning) {
        warnings.add(warning);
    }

    List<String> takeWarnings() {
        List<String> taken = List.copyOf(warnings);
        warnings.clear();
        return taken;
    }

    /** Undoes the work and returns false if the target refuses it. An outage still fails the transaction. */
    boolean attempt(Runnable work) {
        execute("SAVEPOINT attempt");
        try {
            work.run();
        } catch (Problem problem) {
            if (problem.code() != ProblemCode.TARGET_ERROR) {
                throw problem;
            }
            execute("ROLLBACK TO attempt; RELEASE attempt");
            return false;
        }
        execute("RELEASE attempt");
        return true;
    }

    /** Runs SQL that the server has written, in which a question mark is an operator. */
    void script(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
        } catch (SQLException e) {
            throw TargetErrors.explain(warehouse.name(), e);
        }
    }

    /** Returns the number of rows that the statement changed. */
    public long execute(String sql, @Nullable Object... arguments) {
        try (PreparedStatement statement = prepare(sql, false, arguments)) {
            statement.execute();
            return statement.getLargeUpdateCount();
        } catch (SQLException e) {
            throw TargetErrors.explain(warehouse.name(), e);
        }
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... arguments) {
        return select(sql, false, mapper, arguments);
    }

    /** For a fixed query of the catalogue. Its plan is kept, since making that takes longer than running it. */
    <T> List<T> catalogue(String sql, RowMapper<T> mapper, @Nullable Object... arguments) {
        return select(sql, true, mapper, arguments);
    }

    private <T> List<T> select(String sql, boolean keepPlan, RowMapper<T> mapper, @Nullable Object... arguments) {
        try (PreparedStatement statement = prepare(sql, keepPlan, arguments);
                ResultSet rows = statement.executeQuery()) {
            return new RowMapperResultSetExtractor<>(mapper).extractData(rows);
        } catch (SQLException e) {
            throw TargetErrors.explain(warehouse.name(), e);
        }
    }

    public <T> Optional<T> first(String sql, RowMapper<T> mapper, @Nullable Object... arguments) {
        return query(sql, mapper, arguments).stream().findFirst();
    }

    public List<String> strings(String sql, @Nullable Object... arguments) {
        return query(sql, (row, n) -> row.getString(1), arguments);
    }

    /** Whether the query finds a row. */
    public boolean exists(String sql, @Nullable Object... arguments) {
        return holds("EXISTS (" + sql + ")", arguments);
    }

    public boolean has(TableName table) {
        return holds("to_regclass(?) IS NOT NULL", table.toString());
    }

    public static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }

    /** Waits until no other transaction, of any instance, holds the lock of this name. */
    public void lock(Object name) {
        execute("SELECT pg_advisory_xact_lock(?)", lockId(name));
    }

    public void lockShared(Object name) {
        execute("SELECT pg_advisory_xact_lock_shared(?)", lockId(name));
    }

    public boolean tryLock(Object name) {
        return holds("pg_try_advisory_xact_lock(?)", lockId(name));
    }

    /** An empty table with these columns of another. It lives until the transaction ends, or its name is asked for again. */
    public TableName temporary(String name, TableName like, List<String> columns) {
        return temporary(name, like, columns, Map.of());
    }

    /** @param more the types of further columns, by name */
    public TableName temporary(String name, TableName like, List<String> columns, Map<String, String> more) {
        return temporaries.empty(name, like, columns, more);
    }

    /** The same with the query's rows. */
    public TableName temporary(String name, String query) {
        return temporaries.of(name, query);
    }

    /** Nothing else tells the planner the size of a temporary table. */
    public void analyze(TableName table, List<String> joinColumns) {
        execute("ANALYZE " + table + " (" + TargetSql.list(joinColumns) + ")");
    }

    /** @param placeOfLine says for users where a refused line, counted from 1, came from */
    public void copy(TableName table, List<String> columns, CopyData data, Function<Long, String> placeOfLine) {
        copy(table, columns, "text", data, placeOfLine);
    }

    /** Returns false, with nothing copied, if the target refuses a row. */
    boolean attemptBinaryCopy(TableName table, List<String> columns, CopyData data) {
        return attempt(() -> copy(table, columns, "binary", data, line -> "row " + line));
    }

    private void copy(
            TableName table, List<String> columns, String format, CopyData data, Function<Long, String> placeOfLine) {
        String sql = "COPY " + table + " (" + TargetSql.list(columns) + ") FROM STDIN (FORMAT " + format + ")";
        try {
            stream(new PGCopyOutputStream(connection.unwrap(PGConnection.class), sql), data);
        } catch (SQLException e) {
            throw TargetErrors.explainCopy(warehouse.name(), e, table, columns, placeOfLine);
        }
    }

    private void stream(PGCopyOutputStream copy, CopyData data) throws SQLException {
        try {
            data.writeTo(copy);
            copy.endCopy();
        } catch (IOException e) {
            throw e.getCause() instanceof SQLException cause ? cause : new SQLException("COPY broke off", "08006");
        } finally {
            // A connection in the middle of a COPY takes no other command, not even ROLLBACK.
            if (copy.isActive()) {
                connection.abort(Runnable::run);
            }
        }
    }

    private boolean holds(String condition, @Nullable Object... arguments) {
        return query("SELECT " + condition, (row, n) -> row.getBoolean(1), arguments)
                .get(0);
    }

    private PreparedStatement prepare(String sql, boolean keepPlan, @Nullable Object... arguments) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        // Users' tables change shape and size between uses, so no plan for them is kept.
        statement.setPoolable(keepPlan);
        new ArgumentPreparedStatementSetter(arguments).setValues(statement);
        return statement;
    }

    private static long lockId(Object name) {
        return UUID.nameUUIDFromBytes((TargetSql.OWN_PREFIX + name).getBytes(StandardCharsets.UTF_8))
                .getLeastSignificantBits();
    }
}
