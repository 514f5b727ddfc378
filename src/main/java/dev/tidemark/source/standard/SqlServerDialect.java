package dev.tidemark.source.standard;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Microsoft SQL Server and Azure SQL, through Microsoft's driver. */
final class SqlServerDialect extends StandardDialect {
    /** The driver's own numbers for an isolation level and a type. */
    private static final int TRANSACTION_SNAPSHOT = 0x1000;

    private static final int DATETIMEOFFSET = -155;
    private static final String ROWVERSION = "rowversion";
    private static final int FIRST_DATETIME_YEAR = 1753;
    private static final int LONGEST_SHORT_VALUE = 8000;

    SqlServerDialect(Endpoint endpoint) {
        super(endpoint);
    }

    /** Snapshots must be allowed in the database. Without them a read waits for writers, but holds no lock for long. */
    @Override
    void prepare(Connection connection) throws SQLException {
        execute(connection, "SET LOCK_TIMEOUT " + endpoint.lockMillis());
        try (Statement statement = connection.createStatement();
                ResultSet allowed = statement.executeQuery(
                        "SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND snapshot_isolation_state = 1")) {
            connection.setTransactionIsolation(
                    allowed.next() ? TRANSACTION_SNAPSHOT : Connection.TRANSACTION_READ_COMMITTED);
        }
    }

    @Override
    List<String> clockQueries() {
        return List.of("SELECT SYSDATETIMEOFFSET()");
    }

    /** The type that the server calls timestamp is a counter of eight bytes. As a number it can be a pointer. */
    @Override
    Column column(ReportedType reported) {
        if (reported.jdbcType() == DATETIMEOFFSET) {
            return reported.time(ColumnType.TIMESTAMP_TZ, reported.scale());
        }
        return switch (reported.typeName()) {
            case "timestamp", ROWVERSION ->
                Column.of(reported.name(), ColumnType.INT64, ROWVERSION)
                        .withNullable(reported.nullable())
                        .resolved(null, List.of());
            case "uniqueidentifier" -> reported.as(ColumnType.TEXT, ColumnTrait.UUID);
            case "smallint" -> reported.as(ColumnType.INT16);
            default -> reported.standard();
        };
    }

    /** The driver reports varchar(max) and varbinary(max) as short types, but can stream them. */
    @Override
    ValueReader reader(Column column, int jdbcType) {
        if (column.sourceType().equals(ROWVERSION)) {
            return (row, index, out) -> {
                byte[] counter = row.getBytes(index);
                if (counter != null) {
                    out.putLong(ByteBuffer.wrap(counter).getLong());
                }
            };
        }
        if (column.has(ColumnTrait.CHARACTERS)
                && Objects.requireNonNullElse(column.length(), Integer.MAX_VALUE) > LONGEST_SHORT_VALUE) {
            return super.reader(column, Types.LONGVARCHAR);
        }
        return super.reader(column, column.sourceType().equals("varbinary") ? Types.LONGVARBINARY : jdbcType);
    }

    @Override
    Optional<String> settled(Column column, String ref) {
        return column.sourceType().equals(ROWVERSION)
                ? Optional.of(ref + " < MIN_ACTIVE_ROWVERSION()")
                : Optional.empty();
    }

    @Override
    String state(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 229, 230 -> StandardErrors.DENIED;
            case 1205, 1222, 3961 -> StandardErrors.LOCKED;
            case 18456 -> "28000";
            case 102, 156, 207, 208, 1033, 8155, 8156 -> "42000";
            default -> super.state(failure);
        };
    }

    @Override
    public StandardSyntax syntax() {
        return new StandardSyntax("\"") {
            @Override
            public String identifier(String name) {
                return "[" + name.replace("]", "]]") + "]";
            }

            /** Only LIKE asks for this, where a bracket would open a set of characters. */
            @Override
            public String text(String value) {
                return super.text(value.replace("[", "[[]"));
            }

            @Override
            String constant(Column column, Object value) {
                if (value instanceof String text) {
                    return super.text(text);
                }
                if (column.sourceType().equals(ROWVERSION)) {
                    return "0x" + HexFormat.of().toHexDigits(Math.max(0, ((BigDecimal) value).longValue()));
                }
                if (value instanceof LocalTime time) {
                    return cast(DateTimeFormatter.ISO_LOCAL_TIME.format(time), "time(7)");
                }
                return value instanceof LocalDateTime moment
                        ? timestamp(column, moment)
                        : super.constant(column, value);
            }
        };
    }

    /** A datetime counts in 1/300 of a second, so its .003 equals only another datetime, and no datetime2. */
    private static String timestamp(Column column, LocalDateTime moment) {
        boolean fits = column.sourceType().startsWith("datetime(")
                && moment.getYear() >= FIRST_DATETIME_YEAR
                && moment.equals(moment.truncatedTo(ChronoUnit.MILLIS));
        return cast(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment), fits ? "datetime" : "datetime2(7)");
    }

    private static String cast(String value, String type) {
        return "CAST('" + value + "' AS " + type + ")";
    }
}
