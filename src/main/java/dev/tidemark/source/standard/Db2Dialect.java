package dev.tidemark.source.standard;

import dev.tidemark.rows.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** IBM Db2. Its stricter isolation levels lock what they read, so it is read with cursor stability. */
final class Db2Dialect extends StandardDialect {
    private static final int NANOSECOND_DIGITS = 9;

    Db2Dialect(Endpoint endpoint) {
        super(endpoint);
    }

    @Override
    public String vendor() {
        return "db2";
    }

    @Override
    List<String> clockQueries() {
        return List.of("SELECT CURRENT TIMESTAMP FROM SYSIBM.SYSDUMMY1");
    }

    /** A timestamp may have picoseconds, which the driver cuts off. */
    @Override
    ValueReader reader(Column column, int jdbcType) {
        if (Objects.requireNonNullElse(column.fractionDigits(), 0) > NANOSECOND_DIGITS) {
            throw ValueReaders.unreadable(column);
        }
        return super.reader(column, jdbcType);
    }

    /** The driver reports a refused login as a failure to connect. */
    @Override
    String state(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case -4214 -> "28000";
            case -911, -913 -> StandardErrors.LOCKED;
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
        };
    }
}
