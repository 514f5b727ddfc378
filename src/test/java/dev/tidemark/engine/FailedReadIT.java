package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FailedReadIT extends NumberedRows {

    /** Reading is far ahead of storing when it fails. The row before the bad one is in the open package. */
    @Test
    void keepsEveryPackageThatWasSealed() {
        db.execute("INSERT INTO " + table + " SELECT i, nullif(i, 9) FROM generate_series(1, 9) i");
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","key":["note"],"delta":{"method":"NONE"}}""", connection, table).expect(201);
        subscribe("{\"packageRows\":1}");

        api.post(reader + "/runs").expect(422, "INVALID_KEY");

        assertThat(run(1).text("/packages")).isEqualTo("7");
    }
}
