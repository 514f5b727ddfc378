package dev.tidemark.source.standard;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** SAP HANA. */
final class HanaDialect extends StandardDialect {
    private static final int FLOATING_DECIMAL_DIGITS = 34;
    private static final int TIMESTAMP_DIGITS = 7;

    HanaDialect(Endpoint endpoint) {
        super(endpoint);
    }

    @Override
    public String vendor() {
        return "hana";
    }

    /** REPEATABLE READ is a snapshot for the whole transaction, and takes no locks. */
    @Override
    void prepare(Connection connection) throws SQLException {
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        execute(connection, "SET TRANSACTION LOCK WAIT TIMEOUT " + endpoint.lockMillis());
    }

    @Override
    List<String> clockQueries() {
        return List.of("SELECT CURRENT_TIMESTAMP FROM DUMMY");
    }

    /** A DECIMAL without a size has a floating point, but may be reported like DECIMAL(34,0). */
    @Override
    Column column(ReportedType reported) {
        return switch (reported.typeName()) {
            case "smalldecimal" -> reported.as(ColumnType.DECIMAL);
            case "decimal" ->
                reported.precision() == FLOATING_DECIMAL_DIGITS && reported.scale() == 0
                        ? reported.as(ColumnType.DECIMAL)
                        : reported.standard();
            case "seconddate" -> reported.time(ColumnType.TIMESTAMP, 0);
            case "timestamp" -> reported.time(ColumnType.TIMESTAMP, TIMESTAMP_DIGITS);
            default -> reported.standard();
        };
    }

    @Override
    String state(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 10 -> "28000";
            case 258 -> StandardErrors.DENIED;
            case 131, 133 -> StandardErrors.LOCKED;
            case 257, 259, 260 -> "42000";
            default -> super.state(failure);
        };
    }

    @Override
    public StandardSyntax syntax() {
        return new StandardSyntax("\"") {
            @Override
            public String limit(int rows) {
                return "LIMIT " + rows;
            }
        };
    }
}
