package dev.tidemark.source.standard;

import dev.tidemark.input.Moment;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.jdbc.Dialect;
import dev.tidemark.source.jdbc.JdbcSession;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads a database by JDBC's metadata alone. A maker's dialect overrides what its database does otherwise. */
class StandardDialect implements Dialect {
    private static final int QUARTER_HOUR = 900;

    final Endpoint endpoint;

    private final Map<Connection, Statement> running = new ConcurrentHashMap<>();
    private volatile String quote = "\"";
    private volatile @Nullable String clockQuery;

    StandardDialect(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public String vendor() {
        return endpoint.scheme().toLowerCase(Locale.ROOT);
    }

    @Override
    public StandardSyntax syntax() {
        return new StandardSyntax(quote);
    }

    @Override
    public final Connection connect() throws SQLException {
        Connection connection = endpoint.connect(driverOptions());
        try {
            quote = connection.getMetaData().getIdentifierQuoteString().strip();
            limitSilence(connection);
            prepare(connection);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }

    Map<String, String> driverOptions() {
        return Map.of();
    }

    /** A stricter level would lock every row that is read, in a database that keeps no old versions. */
    void prepare(Connection connection) throws SQLException {
        if (connection.getMetaData().supportsTransactionIsolationLevel(Connection.TRANSACTION_READ_COMMITTED)) {
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        }
    }

    /** Reading metadata may have left a transaction open, in which the access mode cannot change. */
    void beginReadOnly(Connection connection) throws SQLException {
        if (connection.getMetaData().supportsTransactions()) {
            connection.setAutoCommit(false);
            connection.rollback();
        }
        try {
            connection.setReadOnly(true);
        } catch (SQLFeatureNotSupportedException e) {
            // The transaction is rolled back in any case.
        }
    }

    /** Queries for the server's own time, of which the first that works is kept. */
    List<String> clockQueries() {
        return List.of("SELECT CURRENT_TIMESTAMP", "VALUES CURRENT_TIMESTAMP", "SELECT CURRENT_TIMESTAMP FROM DUAL");
    }

    Column column(ReportedType reported) {
        return reported.standard();
    }

    /** @param table null for a query */
    List<Column> columns(Connection connection, String from, @Nullable StandardTable table) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + from + " t WHERE 1 = 0")) {
            List<Column> columns = new ArrayList<>();
            for (int index = 1; index <= none.getMetaData().getColumnCount(); index++) {
                columns.add(column(ReportedType.of(none.getMetaData(), index)));
            }
            return columns;
        }
    }

    ValueReader reader(Column column, int jdbcType) {
        return ValueReaders.of(column, jdbcType, endpoint.limits().maxRowSize().toBytes());
    }

    /** The condition that no open transaction can still commit a smaller value of the column. */
    Optional<String> settled(Column column, String ref) {
        return Optional.empty();
    }

    @Override
    public Problem translate(SQLException failure) {
        return StandardErrors.translate(endpoint.name(), failure, state(failure));
    }

    /** The SQLSTATE that the standard has for the failure. */
    String state(SQLException failure) {
        return Objects.requireNonNullElse(failure.getSQLState(), "");
    }

    /** Many clocks tick in milliseconds, and a row may yet be written in the running one. */
    @Override
    public final Instant clock(Connection connection) throws SQLException {
        return now(connection).toInstant().minusMillis(1);
    }

    final OffsetDateTime now(Connection connection) throws SQLException {
        String known = clockQuery;
        SQLException refusal = null;
        for (String query : known == null ? clockQueries() : List.of(known)) {
            try {
                OffsetDateTime now = now(connection, query);
                clockQuery = query;
                return now;
            } catch (SQLException e) {
                refusal = e;
            }
        }
        throw Objects.requireNonNull(refusal);
    }

    /** A time without a zone shows its offset by its distance from our clock, as offsets are whole quarter hours. */
    private OffsetDateTime now(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            Column column = column(ReportedType.of(row.getMetaData(), 1));
            row.next();
            if (column.type() == ColumnType.TIMESTAMP_TZ) {
                return row.getObject(1, OffsetDateTime.class);
            }
            LocalDateTime local = column.type() == ColumnType.TIMESTAMP
                    ? Objects.requireNonNull(new JdbcTimes().timestamp(row, 1))
                    : Moment.parse("The source's clock", row.getString(1)).local();
            long ahead = Duration.between(endpoint.clock().instant(), local.toInstant(ZoneOffset.UTC))
                    .toSeconds();
            if (Math.abs(ahead) > ZoneOffset.MAX.getTotalSeconds()) {
                throw ProblemCode.SOURCE_ERROR.because(
                        "The clock of '" + endpoint.name() + "' is more than 18 hours from ours. Set it right.");
            }
            return local.atOffset(ZoneOffset.ofTotalSeconds(Math.round((float) ahead / QUARTER_HOUR) * QUARTER_HOUR));
        }
    }

    @Override
    public final List<Relation> tables(Connection connection) throws SQLException {
        return new StandardCatalog(connection, this).readable("", Integer.MAX_VALUE);
    }

    @Override
    public final Origin find(Connection connection, Origin typed) throws SQLException {
        return typed instanceof Origin.Table table
                ? new StandardCatalog(connection, this).find(table.name()).origin()
                : typed;
    }

    @Override
    public final List<StandardSnapshot> begin(JdbcSession session, List<Origin> origins) throws SQLException {
        beginReadOnly(session.connection());
        List<StandardSnapshot> snapshots = new ArrayList<>();
        for (Origin origin : origins) {
            snapshots.add(StandardSnapshot.open(session, this, origin));
        }
        return snapshots;
    }

    /** Embedded databases ignore {@link Connection#abort}, so the statement is cancelled too. */
    @Override
    public final void abort(Connection connection) throws SQLException {
        Statement statement = running.remove(connection);
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (RuntimeException e) {
            // On a broken connection, some drivers fail with an unchecked exception.
            throw new SQLException(e);
        } finally {
            connection.abort(work -> new Thread(work, "abort-" + endpoint.name()).start());
        }
    }

    /** Lets {@link #abort} find the statement, until the returned action is run. */
    final Runnable watch(Connection connection, Statement statement) {
        running.put(connection, statement);
        return () -> running.remove(connection, statement);
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private void limitSilence(Connection connection) {
        try {
            connection.setNetworkTimeout(Runnable::run, (int)
                    Math.min(endpoint.limits().readTimeout().toMillis(), Integer.MAX_VALUE));
        } catch (SQLException | AbstractMethodError e) {
            // An embedded database has no network, and an old driver lacks the method.
        }
    }
}
