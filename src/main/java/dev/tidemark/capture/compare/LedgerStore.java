package dev.tidemark.capture.compare;

import dev.tidemark.capture.Position;
import dev.tidemark.input.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.jdbc.core.simple.JdbcClient;

/** One subscription's ledger in the state database. Its pages and notes go with its header. */
record LedgerStore(JdbcClient state, LedgerCipher cipher, long subscription) {
    private static final int FORMAT_VERSION = 2;

    Pages pages(PageStore.Tree tree) {
        return new Pages(new PageStore(state, cipher, subscription, tree));
    }

    LedgerNotes notes() {
        return new LedgerNotes(state, cipher, subscription);
    }

    Optional<LedgerHeader> header() {
        return state.sql("SELECT * FROM ledger WHERE subscription_id = ? AND format_version = ?")
                .params(subscription, FORMAT_VERSION)
                .query((row, n) -> headerOf(row))
                .optional();
    }

    /** Starts again from nothing. */
    void create(LedgerHeader.Trust trust, KeySpelling spelling) {
        drop();
        state.sql("INSERT INTO ledger (subscription_id, format_version, state, key_spellings) VALUES (?, ?, ?, ?)")
                .params(subscription, FORMAT_VERSION, trust.name(), spelling.families())
                .update();
        pages(PageStore.Tree.HELD).clear();
    }

    void drop() {
        state.sql("DELETE FROM ledger WHERE subscription_id = ?")
                .param(subscription)
                .update();
    }

    void coverColumns(List<String> columns) {
        set("columns_json = ?", Json.write(columns));
    }

    void filled(LedgerHeader.Trust trust, long shape) {
        set("state = ?, shape = ?, moved_from_json = NULL", trust.name(), shape);
    }

    void compared(LastComparison comparison, long shape) {
        set("comparison_json = ?, shape = ?", Json.write(comparison), shape);
    }

    /** @param unchecked the keys that it does not vouch for */
    void rebase(Baseline baseline, Collection<byte[]> unchecked) {
        set("baseline_json = ?", Json.write(baseline));
        pages(PageStore.Tree.UNCHECKED).clear();
        uncheck(unchecked.stream());
    }

    /** Has the next comparison look these keys up. There must be a baseline. */
    void uncheck(Stream<byte[]> keys) {
        List<Entry> entries = keys.map(Entry::doubtful).toList();
        if (!entries.isEmpty()) {
            pages(PageStore.Tree.UNCHECKED).apply(entries);
        }
    }

    void forgetBaseline() {
        set("baseline_json = NULL");
        pages(PageStore.Tree.UNCHECKED).store().deleteAll();
    }

    void owe(ComparisonBudget.Debt debt) {
        set("debt_millis = ?, debt_at = ?", debt.amount().toMillis(), debt.at().atOffset(ZoneOffset.UTC));
    }

    /** Of several moves between two runs, the first tells where the reader stands. */
    void movedFrom(Position position) {
        set("moved_from_json = coalesce(moved_from_json, ?)", Json.write(position));
    }

    void forgetMove() {
        set("moved_from_json = NULL");
    }

    private void set(String assignments, Object... values) {
        state.sql("UPDATE ledger SET " + assignments + " WHERE subscription_id = ?")
                .params(values)
                .param(subscription)
                .update();
    }

    private static LedgerHeader headerOf(ResultSet row) throws SQLException {
        String columns = row.getString("columns_json");
        String movedFrom = row.getString("moved_from_json");
        String comparison = row.getString("comparison_json");
        String baseline = row.getString("baseline_json");
        return new LedgerHeader(
                LedgerHeader.Trust.valueOf(row.getString("state")),
                new KeySpelling(row.getString("key_spellings")),
                columns == null ? null : Json.readList(columns, String.class),
                row.getObject("shape", Long.class),
                movedFrom == null ? null : Json.read(movedFrom, Position.class),
                new ComparisonBudget.Debt(
                        Duration.ofMillis(row.getLong("debt_millis")),
                        row.getObject("debt_at", OffsetDateTime.class).toInstant()),
                comparison == null ? null : Json.read(comparison, LastComparison.class),
                baseline == null ? null : Json.read(baseline, Baseline.class));
    }
}
