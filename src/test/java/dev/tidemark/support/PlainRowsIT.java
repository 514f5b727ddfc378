package dev.tidemark.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Other tests trust this comparison, so it is checked against values written by hand. */
class PlainRowsIT {

    @Test
    void readsWhatTheApiPromises() throws SQLException {
        try (TestDatabase db = TestDatabase.create();
                Connection connection = db.newRole().connect()) {
            List<Object> rows = PlainRows.of(connection, """
                    SELECT 1.50 AS n, 'NaN'::float8 AS f, true AS b, NULL::text AS t, '\\x01ff'::bytea AS y,
                           '2024-01-02 03:04:05.5+01'::timestamptz AS z, '{{1,NULL},{3,4}}'::int[] AS a, '{}'::jsonb AS j
                    """);

            assertThat(rows).containsExactly(PlainRows.of(Response.parse("""
                    {"n":1.5,"f":"NaN","b":true,"t":null,"y":"Af8=","z":"2024-01-02T02:04:05.500Z",
                     "a":[[1,null],[3,4]],"j":"{}"}
                    """)));
        }
    }
}
