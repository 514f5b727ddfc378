package dev.tidemark.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExportIT extends ServiceTest {
    private String name;
    private String export;

    @BeforeEach
    void createTable() {
        name = unique("lines");
        export = "/entities/" + name + "/export";
        db.execute("""
                CREATE TABLE %1$s (id int PRIMARY KEY, price numeric(6,2), quantity int, buyer text, gone boolean);
                INSERT INTO %1$s VALUES (1, 1.25, 2, 'ann', NULL), (2, 0.10, 3, 'bob', false), (3, 9, 9, 'eve', true)""".formatted(name));
    }

    @Test
    void givesPlainMaskedRowsWithoutThoseThatAreMarkedDeleted() {
        api.put("/entities/" + name, """
                {"connection":"%s","table":"%s","mask":{"buyer":"NULL"},
                 "delta":{"method":"COMPARE","deletedWhen":{"field":"gone","op":"EQ","value":true}}}""", connection, name).expect(201);

        assertThat(api.get(export).expect(200).body())
                .isEqualTo("id,price,quantity,buyer,gone\r\n1,1.25,2,,\r\n2,0.10,3,,false\r\n");
        assertThat(api.get(export + "?format=ndjson&columns=PRICE,buyer").lines())
                .containsExactly("{\"price\":1.25,\"buyer\":null}", "{\"price\":0.10,\"buyer\":null}");
        assertThat(api.get(export + "?columns=nope").expect(422).detail()).contains("'nope'");
        assertThat(STATE.number("SELECT count(*) FROM subscription WHERE entity = ?", name))
                .isZero();

        db.execute("INSERT INTO " + name + " SELECT i, 1, 1 FROM generate_series(4, 20001) i");
        assertThat(api.get(export).lines()).hasSize(20_001).doesNotHaveDuplicates();
    }

    @Test
    void aComputedDecimalTakesItsDeclaredTypeAndIsNeverRounded() throws IOException, SQLException {
        assertThat(defineTotals("{}").expect(201).text("/warnings/0")).contains("[total]", "\"decimals\"");
        assertThat(defineTotals("{\"id\":{\"precision\":4,\"scale\":2}}")
                        .expect(422)
                        .detail())
                .contains("integer");
        assertThat(defineTotals("{\"total\":{\"scale\":2}}").expect(422).detail())
                .contains("precision from 1");
        assertThat(defineTotals("{\"Total\":{\"precision\":4.0,\"scale\":2}}")
                        .expect(200)
                        .json()
                        .get("warnings"))
                .isEmpty();

        assertThat(DuckDb.columns(
                        api.get(export + "?format=parquet").expect(200).bytes()))
                .containsExactly("id INTEGER", "total DECIMAL(4,2)");
        assertThat(DuckDb.columns(api.post("/subscriptions/" + name + "/reader/delta?ack=auto&format=parquet")
                        .expect(200)
                        .bytes()))
                .contains("total DECIMAL(4,2)");

        defineTotals("{\"total\":{\"precision\":4,\"scale\":0}}").expect(200);
        assertThat(api.get(export).expect(422, "INVALID_VALUE").detail()).contains("'total'");
        defineTotals("{\"total\":{\"precision\":3,\"scale\":2}}").expect(200);
        assertThat(api.post("/subscriptions/" + name + "/reader/delta")
                        .expect(422, "INVALID_VALUE")
                        .detail())
                .contains("'total'")
                .doesNotContain("81");
    }

    @Test
    void aWrongVerbIsToldTheRightOne() {
        assertThat(api.post(export).expect(405, "METHOD_NOT_ALLOWED").detail())
                .isEqualTo("This route takes GET, not POST.");
    }

    private Response defineTotals(String decimals) {
        return api.put("/entities/" + name, """
                {"connection":"%s","query":"SELECT id, price * quantity AS total FROM %s","key":["id"],"decimals":%s,
                 "delta":{"method":"COMPARE"}}""", connection, name, decimals);
    }
}
