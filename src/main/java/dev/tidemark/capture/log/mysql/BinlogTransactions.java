package dev.tidemark.capture.log.mysql;

import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalEntry;
import dev.tidemark.store.journal.JournalWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes the entries of each transaction to the journal. Those of an XA transaction wait for its commit. */
final class BinlogTransactions {
    static final String UNSHOWN = "The binary log does not show the rows of a write, which was logged as a"
            + " statement, or was an XA transaction that its reader could not keep.";

    private static final long MOST_PREPARED_BYTES = Runtime.getRuntime().maxMemory() / 16;
    private static final int OBJECT_BYTES = 32;
    private static final byte[][] NO_VALUES = {};

    @SuppressWarnings("ArrayRecordComponent")
    private record Held(JournalEntry.Kind kind, byte[][] values) {
        long bytes() {
            long bytes = 2L * OBJECT_BYTES;
            for (byte[] value : values) {
                bytes += OBJECT_BYTES + (value == null ? 0 : value.length);
            }
            return bytes;
        }
    }

    private final JournalWriter journal;
    private final FollowedTables tables;
    private final Map<String, Map<Long, List<Held>>> prepared = new HashMap<>();
    private final Set<FollowedTable> written = new HashSet<>();
    private boolean open;
    private long place;
    private long preparedBytes;

    /** The entries of the open XA transaction, by the id of each feed of which it is known to have them all. */
    private @Nullable Map<Long, List<Held>> preparing;

    BinlogTransactions(JournalWriter journal, FollowedTables tables) {
        this.journal = journal;
        this.tables = tables;
    }

    List<FollowedTable> followed() {
        return tables.at(place);
    }

    boolean isOpen() {
        return open;
    }

    void tick(boolean idle) {
        if (journal.tick(idle)) {
            tables.follow(journal.feeds());
        }
    }

    /** A transaction is known by the place where it begins. */
    void begin(long start, long micros) {
        if (!open) {
            open = true;
            place = start;
            written.clear();
            journal.begin(new JournalEntry.Commit(start, start, micros));
        }
    }

    /** Ends the open transaction, or passes what belongs to none. */
    void end(long next) {
        if (open) {
            // Entries that are still held belong to an XA transaction that commits in one phase.
            if (preparing != null) {
                deliver(preparing);
            }
            open = false;
            journal.commit(next);
        } else {
            journal.advance(next);
        }
    }

    void add(FollowedTable table, JournalEntry.Kind kind, byte[][] values) {
        String ended = tables.whyEnded(table);
        if (ended != null) {
            gap(table, ended);
            return;
        }
        written.add(table);
        if (preparing == null) {
            journal.add(table.feed(), kind, values);
            return;
        }
        List<Held> held = preparing.get(table.feed().id());
        if (held != null && preparedBytes < MOST_PREPARED_BYTES) {
            Held entry = new Held(kind, values);
            held.add(entry);
            preparedBytes += entry.bytes();
        } else {
            doubt(table);
        }
    }

    /** The table may have been written in a way that the log does not show. */
    void doubt(FollowedTable table) {
        Feed doubts = table.doubts();
        if (preparing != null) {
            forget(Objects.requireNonNullElse(preparing.remove(table.feed().id()), List.of()));
        } else if (doubts != null) {
            journal.add(doubts, JournalEntry.Kind.UPDATED, NO_VALUES);
        } else {
            journal.gap(table.feed(), UNSHOWN);
        }
    }

    void gap(FollowedTable table, String reason) {
        journal.gap(table.feed(), reason);
        tables.end(table, reason);
        doubt(table);
    }

    /** Rows that were rolled back stay in the log if their transaction also wrote what cannot be. Their keys do no harm. */
    void rolledBack() {
        written.stream()
                .filter(FollowedTable::hasWholeRows)
                .forEach(table -> gap(
                        table,
                        "The binary log has rows of " + table.table().shown() + " that may have been rolled back."));
    }

    void beginXa() {
        Map<Long, List<Held>> entries = new HashMap<>();
        followed().forEach(table -> entries.put(table.feed().id(), new ArrayList<>()));
        preparing = entries;
    }

    void prepareXa(String xid) {
        if (preparing != null) {
            prepared.put(xid, preparing);
            preparing = null;
        }
    }

    /** One that was prepared before this reader began may have written any table. */
    void commitXa(String xid) {
        deliver(Objects.requireNonNullElse(prepared.remove(xid), Map.of()));
    }

    void rollBackXa(String xid) {
        Objects.<Map<Long, List<Held>>>requireNonNullElse(prepared.remove(xid), Map.of())
                .values()
                .forEach(this::forget);
    }

    private void deliver(Map<Long, List<Held>> entries) {
        preparing = null;
        for (FollowedTable table : followed()) {
            List<Held> held = entries.get(table.feed().id());
            if (held == null) {
                doubt(table);
            } else {
                held.forEach(entry -> journal.add(table.feed(), entry.kind(), entry.values()));
            }
        }
        entries.values().forEach(this::forget);
    }

    private void forget(List<Held> entries) {
        preparedBytes -= entries.stream().mapToLong(Held::bytes).sum();
    }
}
