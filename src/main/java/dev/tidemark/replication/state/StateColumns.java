package dev.tidemark.replication.state;

import dev.tidemark.engine.run.RunError;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts the values that JDBC does not. */
final class StateColumns {
    private StateColumns() {}

    static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }

    static <T> @Nullable T json(ResultSet row, String column, Class<T> type) throws SQLException {
        String json = row.getString(column);
        return json == null ? null : Json.read(json, type);
    }

    static @Nullable List<String> texts(ResultSet row, String column) throws SQLException {
        return row.getObject(column) == null
                ? null
                : List.of((String[]) row.getArray(column).getArray());
    }

    static @Nullable OffsetDateTime time(@Nullable Instant instant) {
        return instant == null ? null : instant.atOffset(ZoneOffset.UTC);
    }

    static @Nullable String error(@Nullable Problem problem) {
        return problem == null ? null : Json.write(RunError.of(problem));
    }
}
