package dev.tidemark.capture.log.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.scheduling.CaptureUpkeep;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** The journal has a view's join columns in the clear, so none of them may be masked. */
class MaskedJoinIT extends LogTestBase {
    private static final String VIEW =
            "CREATE OR REPLACE VIEW $.t AS SELECT o.id, c.code, c.%s AS label FROM $.orders o JOIN $.customers c ON c.code = o.customer";
    private static final String TABLES = """
        CREATE TABLE $.customers (code text PRIMARY KEY, name text); CREATE TABLE $.orders (id int PRIMARY KEY, customer text);
        """ + VIEW.formatted("name");
    private static final String JOINED = """
        "table":"$.t","key":["id"],"delta":{"method":"LOG","reconcile":false,"tables":[
          {"table":"$.orders","key":{"id":"id"}},{"table":"$.customers","via":"$.orders","join":{"customer":"code"}}]}""";

    @Autowired
    private CaptureUpkeep upkeep;

    @Test
    void aMaskOnAJoinColumnIsRefusedWhenItIsDefined() {
        follow(TABLES, JOINED, "{}");

        for (String entity : List.of(name, name + "new")) {
            assertThat(put(entity, logged, JOINED + ",\"mask\":{\"CODE\":\"HASH\"}")
                            .expect(422)
                            .detail())
                    .contains("'code'", "in the clear");
        }
        put(name, logged, JOINED + ",\"mask\":{\"label\":\"HASH\"}").expect(200);
    }

    @Test
    void aMaskOnWhatMayBeComputedFromAJoinColumnIsRefused() {
        sql(TABLES + """
        ; ALTER TABLE $.customers ADD loud text GENERATED ALWAYS AS (upper(code)) STORED,
                                  ADD soft text GENERATED ALWAYS AS (lower(name)) STORED""");
        String masked = JOINED + ",\"mask\":{\"label\":\"HASH\"}";
        for (String label : List.of("code || '!'", "loud")) {
            sql(VIEW.formatted(label));
            assertThat(put(name, logged, masked).expect(422).detail()).contains("'label'", "computed", "in the clear");
        }
        sql(VIEW.formatted("soft"));
        put(name, logged, masked).expect(201);
    }

    @Test
    void theFeedsGoWhenAMaskedColumnComesToBeAJoinColumn() {
        follow(TABLES, JOINED + ",\"mask\":{\"label\":\"HASH\"}", "{}");
        upkeep.maintain(new SubscriptionId(name, "reader"));
        assertThat(feeds()).isEqualTo(2);

        sql(VIEW.formatted("code"));
        upkeep.maintain(new SubscriptionId(name, "reader"));

        assertThat(feeds()).isZero();
    }

    private long feeds() {
        return STATE.number("SELECT count(*) FROM journal_feed WHERE strpos(spec, ?) > 0", name + ".");
    }
}
