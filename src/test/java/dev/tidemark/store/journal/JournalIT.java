package dev.tidemark.store.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.store.spill.Keyrings;
import dev.tidemark.support.ServiceTest;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;

/** The journal alone, filled by hand for a connection that no reader serves. */
class JournalIT extends ServiceTest {
    @Autowired
    private JournalHolds holds;

    @Autowired
    private JournalLeases leases;

    @Autowired
    private Journals journals;

    @Autowired
    private Chunks chunks;

    private JournalName journal;
    private long subscription;
    private Feed feed;
    private JournalLease lease;

    @BeforeEach
    void holdOneFeed() {
        String name = unique("t");
        db.execute("CREATE TABLE " + name + " (id int PRIMARY KEY)");
        api.put("/entities/" + name, """
            {"connection":"%s","table":"%s","delta":{"method":"NONE"}}""", connection, name).expect(201);
        api.put("/subscriptions/" + name + "/reader").expect(201);
        subscription = STATE.number("SELECT id FROM subscription WHERE entity = ?", name);
        journal = new JournalName(journals.installation(), name);
        holds.hold(journal, subscription, UUID.randomUUID(), List.of(Feed.wanted("{}", false, List.of(1L))));
        feed = holds.feedsOf(journal.value()).get(0);
        lease = leases.claim(List.of(name)).get(0);
    }

    @AfterEach
    void release() {
        holds.release(journal.value(), subscription);
    }

    @Test
    void aSuccessorDropsThePiecesOfAnUnfinishedTransactionAndFencesItsPredecessor() {
        try (JournalWriter stalled = leases.open(lease)) {
            stalled.startAt("log", 10);
            write(stalled, 1, 20, 3);
            stalled.begin(new JournalEntry.Commit(2, 29, 0));
            fill(stalled, 12);
            assertThat(read(Horizon.START)).contains(2L);
            assertThat(leases.claim(List.of(journal.connection()))).isEmpty();

            STATE.execute("UPDATE journal SET lease_until = '-infinity' WHERE name = ?", journal.value());
            try (JournalWriter successor =
                    leases.open(leases.claim(List.of(journal.connection())).get(0))) {
                assertThat(successor.position()).isEqualTo(20);
                write(successor, 2, 30, 12);
            }

            assertThatThrownBy(() -> stalled.commit(30)).isInstanceOf(JournalLease.Revoked.class);
            assertThat(read(Horizon.before(2))).hasSize(12);
            assertThat(read(Horizon.START)).hasSize(15);
        }
    }

    @Test
    void pruningKeepsATransactionThatWasOpenAndDamageIsAGap() {
        try (JournalWriter writer = leases.open(lease)) {
            writer.startAt("log", 10);
            write(writer, 5, 20, 3);
            write(writer, 3, 30, 3);
        }
        Horizon withThreeOpen = new Horizon(6, List.of(3L));

        holds.keepFrom(holds.find(subscription).orElseThrow(), withThreeOpen);

        assertThat(read(Horizon.START)).containsExactly(3L, 3L, 3L);
        assertThat(chunks.withoutChanges(Map.of(subscription, withThreeOpen))).isEmpty();
        assertThat(chunks.withoutChanges(Map.of(subscription, Horizon.before(6))))
                .containsExactly(subscription);
        STATE.execute("UPDATE journal_chunk SET data = data || 'x' WHERE feed_id = ?", feed.id());
        assertThatThrownBy(() -> read(withThreeOpen)).hasMessageContaining("damaged");
    }

    @Test
    void aCopiedInstallationForgetsTheOriginalsJournal() {
        STATE.execute(
                "UPDATE journal SET installation = 'original0000', lease_until = '-infinity' WHERE name = ?",
                journal.value());

        assertThat(leases.claim(List.of(journal.connection()))).isEmpty();
        assertThat(journals.find(journal.value())).isEmpty();
    }

    @Test
    void chunksAreEncryptedUnderTheSpillsKey() {
        Chunks sealing = new Chunks(new JdbcTemplate(STATE.dataSource()), STATE.jdbc(), Keyrings.with("first"));
        ChunkBuffer chunk = new ChunkBuffer(feed, null);
        chunk.enter(new JournalEntry.Commit(1, 1, 0));
        chunk.add(JournalEntry.Kind.INSERTED, new byte[][] {"a private key".getBytes(StandardCharsets.UTF_8)});

        sealing.insert(chunk, 0);

        assertThat(STATE.string("SELECT encode(data, 'escape') FROM journal_chunk WHERE feed_id = ?", feed.id()))
                .doesNotContain("private");
        List<String> values = new ArrayList<>();
        sealing.read(
                feed,
                Horizon.START,
                Horizon.ALL,
                entry -> values.add(new String(entry.values()[0], StandardCharsets.UTF_8)));
        assertThat(values).containsExactly("a private key");
        assertThatThrownBy(() -> read(Horizon.START)).hasMessageContaining("encrypted with the key 'first'");
    }

    /** Three entries are enough for a chunk to be stored with their commit. */
    private void write(JournalWriter writer, long transaction, long end, int entries) {
        writer.begin(new JournalEntry.Commit(transaction, end - 1, 0));
        fill(writer, entries);
        writer.commit(end);
    }

    private void fill(JournalWriter writer, int entries) {
        for (int i = 0; i < entries; i++) {
            writer.add(feed, JournalEntry.Kind.INSERTED, new byte[][] {new byte[100_000]});
        }
    }

    /** The transaction of each entry. */
    private List<Long> read(Horizon from) {
        List<Long> transactions = new ArrayList<>();
        chunks.read(
                feed,
                from,
                Horizon.ALL,
                entry -> transactions.add(entry.commit().transaction()));
        return transactions;
    }
}
