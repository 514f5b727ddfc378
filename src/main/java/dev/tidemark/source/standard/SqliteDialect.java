package dev.tidemark.source.standard;

import dev.tidemark.input.Moment;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** SQLite, where any column may hold any value. A column has the type that it declares, and each value is checked. */
final class SqliteDialect extends StandardDialect {
    private static final String UNTYPED = "any";
    private static final String READ_WRITE_WITHOUT_CREATE = "2";

    /** Dates are text, with a T or a space and perhaps an offset. This gives them one spelling that sorts. */
    private static final String SORTABLE = "strftime('%%Y-%%m-%%d %%H:%%M:%%f', %s)";

    private static final Pattern TIME_TEXT =
            Pattern.compile("\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?(Z|[+-]\\d\\d:\\d\\d)?)?");

    SqliteDialect(Endpoint endpoint) {
        super(endpoint);
    }

    /** A mistyped path must not become an empty database. A reader in WAL mode writes to the index of the log. */
    @Override
    Map<String, String> driverOptions() {
        return Map.of("open_mode", READ_WRITE_WITHOUT_CREATE, "busy_timeout", Long.toString(endpoint.lockMillis()));
    }

    @Override
    void prepare(Connection connection) throws SQLException {
        execute(connection, "PRAGMA query_only = 1");
    }

    @Override
    void beginReadOnly(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
    }

    @Override
    List<String> clockQueries() {
        return List.of("SELECT " + SORTABLE.formatted("'now'"));
    }

    /** In a query, the driver calls NUMERIC whatever declares no type. */
    @Override
    Column column(ReportedType reported) {
        return column(reported.name(), reported.typeName().equals("numeric") ? "" : reported.typeName(), true);
    }

    @Override
    List<Column> columns(Connection connection, String from, @Nullable StandardTable table) throws SQLException {
        if (table == null) {
            return super.columns(connection, from, null);
        }
        // The only primary key that cannot be NULL by itself is the row id.
        try (PreparedStatement statement = connection.prepareStatement("""
                SELECT name, lower(type), "notnull" OR (lower(type) = 'integer' AND pk = 1 AND max(pk) OVER () = 1)
                FROM pragma_table_xinfo(?) WHERE hidden <> 1 ORDER BY cid""")) {
            statement.setString(1, table.name());
            ResultSet rows = statement.executeQuery();
            List<Column> columns = new ArrayList<>();
            while (rows.next()) {
                columns.add(column(rows.getString(1), rows.getString(2), !rows.getBoolean(3)));
            }
            return columns;
        }
    }

    /** SQLite enforces no declared size, so none is reported. */
    private static Column column(String name, String declared, boolean nullable) {
        ColumnType type = type(declared);
        boolean characters = declared.matches(".*(char|clob|text).*");
        return new Column(name, type, false, declared.isEmpty() ? UNTYPED : declared, null, null, nullable)
                .resolved(null, characters && type == ColumnType.TEXT ? List.of(ColumnTrait.CHARACTERS) : List.of());
    }

    /** The first four are SQLite's own rules of affinity, in its order. */
    private static ColumnType type(String declared) {
        if (declared.contains("int")) {
            return ColumnType.INT64;
        }
        if (declared.matches(".*(char|clob|text).*")) {
            return ColumnType.TEXT;
        }
        if (declared.contains("blob")) {
            return ColumnType.BINARY;
        }
        if (declared.matches(".*(real|floa|doub).*")) {
            return ColumnType.FLOAT64;
        }
        return switch (declared.replaceFirst("\\W.*", "")) {
            case "bool", "boolean" -> ColumnType.BOOLEAN;
            case "decimal", "numeric", "number" -> ColumnType.DECIMAL;
            case "date" -> ColumnType.DATE;
            case "datetime", "timestamp" -> ColumnType.TIMESTAMP;
            default -> ColumnType.TEXT;
        };
    }

    @Override
    ValueReader reader(Column column, int jdbcType) {
        return (row, index, out) -> {
            Object value = row.getObject(index);
            if (value != null && !put(column.type(), value, out)) {
                throw ProblemCode.INVALID_VALUE.because("The column '" + column.name() + "' holds a value that is no "
                        + column.type() + ", as its type " + column.sourceType() + " promises. SQLite's typeof() finds"
                        + " the row. Correct it, or convert the column in a view.");
            }
        };
    }

    /** Tells whether the value fits the type. */
    private static boolean put(ColumnType type, Object value, JsonBuffer out) {
        boolean whole = value instanceof Integer || value instanceof Long;
        if (type == ColumnType.TEXT && !(value instanceof byte[])) {
            out.putString(value.toString());
        } else if (type == ColumnType.BINARY && value instanceof byte[] bytes) {
            ValueReaders.putBytes(bytes, out);
        } else if (type.isNumber() && whole) {
            out.putLong(((Number) value).longValue());
        } else if (type.isNumber() && !type.isWholeNumber() && value instanceof Double number) {
            boolean plain = type == ColumnType.DECIMAL && Double.isFinite(number);
            ValueReaders.putNumber(plain ? BigDecimal.valueOf(number).toPlainString() : number.toString(), out);
        } else if (type == ColumnType.BOOLEAN && value instanceof Integer bit && (bit == 0 || bit == 1)) {
            ValueReaders.putBoolean(bit == 1, out);
        } else {
            return isDated(type) && value instanceof String text && putMoment(type, text, out);
        }
        return true;
    }

    private static boolean putMoment(ColumnType type, String text, JsonBuffer out) {
        Moment moment = TIME_TEXT.matcher(text).matches() ? Moment.read(text).orElse(null) : null;
        if (moment == null) {
            return false;
        }
        LocalDateTime utc = LocalDateTime.ofInstant(moment.instant(ZoneOffset.UTC), ZoneOffset.UTC);
        if (type == ColumnType.TIMESTAMP) {
            JdbcTimes.put(utc, out);
            return true;
        }
        JdbcTimes.put(utc.toLocalDate(), out);
        return utc.toLocalTime().equals(LocalTime.MIDNIGHT);
    }

    private static boolean isDated(ColumnType type) {
        return type == ColumnType.DATE || type == ColumnType.TIMESTAMP;
    }

    /** The driver gives SQLite's result code, and no SQLSTATE. */
    @Override
    String state(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1 -> "42000";
            case 5, 6 -> StandardErrors.LOCKED;
            case 10, 14, 26 -> "08001";
            default -> super.state(failure);
        };
    }

    @Override
    public StandardSyntax syntax() {
        return new StandardSyntax("\"") {
            /** Numbers in a column without a type come as text, so they must also compare as text. */
            @Override
            public String operand(Column column, String ref) {
                if (column.type() == ColumnType.TEXT && !column.has(ColumnTrait.CHARACTERS)) {
                    return "CAST(" + ref + " AS TEXT)";
                }
                return isDated(column.type()) ? SORTABLE.formatted(ref) : ref;
            }

            @Override
            String constant(Column column, Object value) {
                return isDated(column.type())
                        ? SORTABLE.formatted(quoted(value.toString()))
                        : super.constant(column, value);
            }

            @Override
            public String limit(int rows) {
                return "LIMIT " + rows;
            }
        };
    }
}
