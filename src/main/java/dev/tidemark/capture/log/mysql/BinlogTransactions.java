package dev.tidemark.capture.log.mysql;

import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalEntry;
import dev.tidemark.store.journal.JournalWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Passes the keys of each transaction to the journal. Those of an XA transaction wait for its commit. */
final class BinlogTransactions {
    private static final int MOST_PREPARED_KEYS = 100_000;
    private static final byte[][] NO_VALUES = {};

    /** A table with its two feeds. */
    record Followed(LoggedTable table, Feed keys, Feed doubts) {}

    private final JournalWriter journal;
    private final Map<String, Map<Long, List<byte[][]>>> prepared = new HashMap<>();
    private List<Followed> followed = List.of();
    private boolean open;
    private int preparedKeys;

    /** The keys of the open XA transaction, by the id of each feed of which it is known to have them all. */
    private @Nullable Map<Long, List<byte[][]>> preparing;

    BinlogTransactions(JournalWriter journal) {
        this.journal = journal;
    }

    List<Followed> followed() {
        return followed;
    }

    boolean isOpen() {
        return open;
    }

    void tick(boolean idle) {
        if (journal.tick(idle)) {
            Map<LoggedTable.Spec, Feed> feeds =
                    journal.feeds().stream().collect(Collectors.toMap(LoggedTable.Spec::of, feed -> feed));
            followed = feeds.entrySet().stream()
                    .filter(feed -> !feed.getKey().doubts())
                    .map(feed -> new Followed(
                            feed.getKey().table(),
                            feed.getValue(),
                            Objects.requireNonNull(
                                    feeds.get(new LoggedTable.Spec(feed.getKey().table(), true)))))
                    .toList();
        }
    }

    /** A transaction is known by the place where it begins. */
    void begin(long place, long seconds) {
        if (!open) {
            open = true;
            journal.begin(new JournalEntry.Commit(place, place, TimeUnit.SECONDS.toMicros(seconds)));
        }
    }

    /** Ends the open transaction, or passes what belongs to none. */
    void end(long place) {
        if (open) {
            // Keys that are still held belong to an XA transaction that commits in one phase.
            if (preparing != null) {
                deliver(preparing);
            }
            preparing = null;
            open = false;
            journal.commit(place);
        } else {
            journal.advance(place);
        }
    }

    void key(Followed table, @Nullable String[] key) {
        byte[][] values = new byte[key.length][];
        for (int part = 0; part < key.length; part++) {
            String text = key[part];
            values[part] = text == null ? null : text.getBytes(StandardCharsets.UTF_8);
        }
        if (preparing == null) {
            journal.add(table.keys(), JournalEntry.Kind.UPDATED, values);
            return;
        }
        List<byte[][]> held = preparing.get(table.keys().id());
        if (held != null && preparedKeys < MOST_PREPARED_KEYS) {
            held.add(values);
            preparedKeys++;
        } else {
            doubt(table);
        }
    }

    /** The table may have been written in a way that the log does not show. */
    void doubt(Followed table) {
        if (preparing == null) {
            journal.add(table.doubts(), JournalEntry.Kind.UPDATED, NO_VALUES);
        } else {
            preparedKeys -= Objects.requireNonNullElse(
                            preparing.remove(table.keys().id()), List.of())
                    .size();
        }
    }

    void gap(Followed table, String reason) {
        journal.gap(table.keys(), reason);
        doubt(table);
    }

    void beginXa() {
        Map<Long, List<byte[][]>> keys = new HashMap<>();
        followed.forEach(table -> keys.put(table.keys().id(), new ArrayList<>()));
        preparing = keys;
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
        forget(Objects.requireNonNullElse(prepared.remove(xid), Map.of()));
    }

    private void deliver(Map<Long, List<byte[][]>> keys) {
        for (Followed table : followed) {
            List<byte[][]> held = keys.get(table.keys().id());
            if (held == null) {
                journal.add(table.doubts(), JournalEntry.Kind.UPDATED, NO_VALUES);
            } else {
                held.forEach(values -> journal.add(table.keys(), JournalEntry.Kind.UPDATED, values));
            }
        }
        forget(keys);
    }

    private void forget(Map<Long, List<byte[][]>> keys) {
        preparedKeys -= keys.values().stream().mapToInt(List::size).sum();
    }
}
