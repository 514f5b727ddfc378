package dev.tidemark.source.standard;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.ColumnType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Firebird 3 and later, through Jaybird. */
final class FirebirdDialect extends StandardDialect {
    private static final Pattern CHARACTER_SET = Pattern.compile("(?i)[?&;](encoding|charSet|lc_ctype)=");
    private static final int FRACTION_DIGITS = 4;

    FirebirdDialect(Endpoint endpoint) {
        super(endpoint);
    }

    @Override
    public String vendor() {
        return "firebird";
    }

    /** With no character set named, text would be read in that of the JVM. */
    @Override
    Map<String, String> driverOptions() {
        return CHARACTER_SET.matcher(endpoint.settings().url()).find() ? Map.of() : Map.of("encoding", "UTF8");
    }

    /** The driver makes this a snapshot, which takes no locks. */
    @Override
    void prepare(Connection connection) throws SQLException {
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    }

    @Override
    List<String> clockQueries() {
        return List.of("SELECT CURRENT_TIMESTAMP FROM RDB$DATABASE");
    }

    /** The driver reports no fraction digits, and a declared precision that the server does not enforce. */
    @Override
    Column column(ReportedType reported) {
        Column column = reported.standard();
        if (column.type().hasTimeOfDay()) {
            return reported.time(column.type(), FRACTION_DIGITS);
        }
        if (column.precision() != null) {
            return column.resolved(null, List.of(ColumnTrait.EXCESS_DIGITS));
        }
        return reported.typeName().equals("float") ? reported.as(ColumnType.FLOAT32) : column;
    }

    /** The server has one SQLSTATE for a refused login and a missing privilege. */
    @Override
    String state(SQLException failure) {
        return failure.getErrorCode() == 335544352 ? StandardErrors.DENIED : super.state(failure);
    }
}
