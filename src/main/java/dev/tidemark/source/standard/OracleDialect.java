package dev.tidemark.source.standard;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;

/** Oracle Database 12c and later. */
final class OracleDialect extends StandardDialect {
    /** The driver's own numbers for types. */
    private static final int TIMESTAMP_WITH_ZONE = -101;

    private static final int TIMESTAMP_WITH_LOCAL_ZONE = -102;
    private static final int BINARY_FLOAT = 100;
    private static final int BINARY_DOUBLE = 101;
    private static final int BFILE = -13;
    private static final int OPAQUE = 2007;

    OracleDialect(Endpoint endpoint) {
        super(endpoint);
    }

    /** The driver takes the sort order from the JVM's locale, and ORDER BY would then disagree with comparisons. */
    @Override
    void prepare(Connection connection) throws SQLException {
        execute(connection, "ALTER SESSION SET TIME_ZONE = '+00:00'");
        execute(connection, "ALTER SESSION SET NLS_SORT = BINARY NLS_COMP = BINARY NLS_NUMERIC_CHARACTERS = '.,'");
    }

    /** Such a transaction sees all tables as of its start. */
    @Override
    void beginReadOnly(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        execute(connection, "SET TRANSACTION READ ONLY");
    }

    @Override
    List<String> clockQueries() {
        return List.of("SELECT SYSTIMESTAMP FROM DUAL");
    }

    /** A DATE has a time of day. A NUMBER without a scale is reported with the scale -127, and so has any size. */
    @Override
    Column column(ReportedType reported) {
        return switch (reported.jdbcType()) {
            case TIMESTAMP_WITH_ZONE, TIMESTAMP_WITH_LOCAL_ZONE ->
                reported.time(ColumnType.TIMESTAMP_TZ, reported.scale());
            case BINARY_FLOAT -> reported.as(ColumnType.FLOAT32);
            case BINARY_DOUBLE -> reported.as(ColumnType.FLOAT64);
            default ->
                reported.typeName().equals("date")
                        ? reported.as(ColumnType.TIMESTAMP).resolved(0, List.of())
                        : reported.standard();
        };
    }

    @Override
    ValueReader reader(Column column, int jdbcType) {
        if (jdbcType == BFILE || jdbcType == OPAQUE) {
            throw ValueReaders.unreadable(column);
        }
        return super.reader(column, jdbcType);
    }

    /** 1555 is a snapshot that has grown too old, and 1466 one that is older than a change of its table. */
    @Override
    String state(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1031, 41900 -> StandardErrors.DENIED;
            case 1017, 28000, 28001 -> "28000";
            case 1466, 1555 -> StandardErrors.LOCKED;
            default -> super.state(failure);
        };
    }

    @Override
    public StandardSyntax syntax() {
        return new StandardSyntax("\"") {
            @Override
            public String limit(int rows) {
                return "FETCH FIRST " + rows + " ROWS ONLY";
            }

            @Override
            String constant(Column column, Object value) {
                if (value instanceof String text && text.indexOf('\0') < 0) {
                    return string(column, text);
                }
                // Compared with a timestamp, a DATE is converted and loses its index.
                if (value instanceof LocalDateTime moment
                        && column.sourceType().equals("date")
                        && moment.equals(moment.withNano(0))) {
                    return "TO_DATE('"
                            + DateTimeFormatter.ISO_LOCAL_DATE_TIME
                                    .format(moment)
                                    .replace('T', ' ') + "', 'SYYYY-MM-DD HH24:MI:SS')";
                }
                return super.constant(column, value);
            }
        };
    }

    /** A parameter would not ignore the padding of a CHAR, as a constant does. */
    private static String string(Column column, String text) {
        if (text.isEmpty()) {
            throw ProblemCode.INVALID_VALUE.because("Oracle stores an empty text as NULL, so no comparison of '"
                    + column.name() + "' with it holds. Use IS_NULL or NOT_NULL.");
        }
        return column.sourceType().startsWith("n")
                ? Parameters.mark(ColumnType.TEXT, text)
                : StandardSyntax.quoted(text);
    }

    /** Else the driver sends text in the database's character set, which may lack what an NVARCHAR2 holds. */
    @Override
    Map<String, String> driverOptions() {
        return Map.of("oracle.jdbc.defaultNChar", "true");
    }
}
