package dev.tidemark.capture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.capture.Plan;
import dev.tidemark.input.Json;
import dev.tidemark.support.ServiceTest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The released sample has ledgers of one page. This one has more pages than a branch may hold. */
class ReleasedLedgerIT extends ServiceTest {
    private static final int PAGES = 600;

    @Autowired
    private LedgerCipher cipher;

    @Test
    void pagesAndPlansMeanTheSameAfterTheMigration() throws IOException, SQLException {
        try (Connection released = db.connect()) {
            JdbcClient state = JdbcClient.create(new SingleConnectionDataSource(released, true));
            db.execute("""
                    CREATE TABLE subscription (id bigint PRIMARY KEY); INSERT INTO subscription VALUES (1);
                    CREATE TABLE run AS SELECT '{"bounds":"{}","heldBy":"the day 2006-08-04, which has not ended"}' AS plan_json""");
            db.execute(migration("V2__ledger.sql"));
            db.execute("INSERT INTO ledger VALUES (1, 1, 'DECIMAL(0)')");
            for (int page = 0; page < PAGES; page++) {
                state.sql("INSERT INTO ledger_page VALUES (1, false, ?, 2, ?)")
                        .params(
                                page == PAGES - 1
                                        ? Pages.end()
                                        : present(2 * page + 2).key(),
                                Entry.pack(List.of(present(2 * page), present(2 * page + 1))))
                        .update();
            }

            db.execute(migration("V6__comparison.sql"));
            db.execute(migration("V20__comparison_baseline.sql"));

            LedgerStore store = new LedgerStore(state, cipher, 1);
            Pages pages = store.pages(PageStore.Tree.HELD);
            assertThat(store.header().orElseThrow().trust()).isEqualTo(LedgerHeader.Trust.EXACT);
            assertHolds(pages, 2 * PAGES);
            pages.apply(List.of(present(2 * PAGES)));
            assertHolds(pages, 2 * PAGES + 1);
            Plan plan = Json.read(db.strings("TABLE run").get(0), Plan.class);
            assertThat(plan.heldBy()).isNull();
            assertThat(plan.holder()).isEqualTo("the day 2006-08-04, which has not ended");
        }
    }

    private static void assertHolds(Pages pages, int keys) {
        Lookup lookup = new Lookup(pages);
        List<Long> hashes = new ArrayList<>();
        lookup.forEachUnseen(entry -> hashes.add(entry.value()));
        assertThat(hashes)
                .isEqualTo(IntStream.range(0, keys).asLongStream().boxed().toList());
        assertThat(IntStream.range(0, keys))
                .allMatch(number -> lookup.peek(present(number).key()) != null);
    }

    private static Entry present(int number) {
        return new Entry(ByteBuffer.allocate(Integer.BYTES).putInt(number).array(), Entry.Mark.PRESENT, number);
    }

    private static String migration(String name) throws IOException {
        return new ClassPathResource("db/migration/" + name).getContentAsString(StandardCharsets.UTF_8);
    }
}
