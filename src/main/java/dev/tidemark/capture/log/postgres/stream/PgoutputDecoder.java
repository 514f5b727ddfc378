package dev.tidemark.capture.log.postgres.stream;

import dev.tidemark.rows.MaskKey;
import dev.tidemark.source.postgres.ReplicationStream;
import dev.tidemark.store.journal.JournalEntry;
import dev.tidemark.store.journal.JournalWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads the messages of pgoutput's first protocol, which has whole transactions in commit order, into a journal. */
final class PgoutputDecoder {
    private static final long MICROS_BEFORE_2000 = 946_684_800_000_000L;

    private record LoggedRelation(boolean full, List<TableFeed.LoggedColumn> columns) {}

    /** @param needed the columns that some feed records. All others are skipped, whatever their size */
    private record Route(List<TableFeed> feeds, BitSet needed) {}

    private final ReplicationStream in;
    private final JournalWriter journal;
    private final MaskKey maskKey;
    private final long maxRowBytes;
    private final Map<Long, LoggedRelation> relations = new HashMap<>();
    private final Map<Long, Route> routes = new HashMap<>();
    private long recentXid;

    PgoutputDecoder(ReplicationStream in, JournalWriter journal, MaskKey maskKey, long maxRowBytes) {
        this.in = in;
        this.journal = journal;
        this.maskKey = maskKey;
        this.maxRowBytes = maxRowBytes;
    }

    /** The log has only the lower half of a transaction id. No transaction in a slot is 2^31 away from a recent one. */
    void near(long xid) {
        recentXid = xid;
    }

    void feedsChanged() {
        routes.clear();
    }

    void decode() throws IOException {
        switch (in.int8()) {
            case 'B' -> begin();
            case 'C' -> {
                // The flags, and where the commit record begins.
                in.skip(1 + Long.BYTES);
                journal.commit(in.int64());
            }
            case 'R' -> relation();
            case 'I', 'U' -> change(true);
            case 'D' -> change(false);
            case 'T' -> truncate();
            case 'M' -> message();
            default -> {
                // The names of types and origins are not needed.
            }
        }
    }

    private void begin() throws IOException {
        long position = in.int64();
        long micros = in.int64() + MICROS_BEFORE_2000;
        int distance = in.int32() - (int) recentXid;
        journal.begin(new JournalEntry.Commit(recentXid + distance, position, micros));
    }

    private void relation() throws IOException {
        long oid = oid();
        in.string();
        in.string();
        boolean full = in.int8() == 'f';
        List<TableFeed.LoggedColumn> columns = new ArrayList<>();
        for (int left = in.int16(); left > 0; left--) {
            boolean identity = (in.int8() & 1) != 0;
            columns.add(new TableFeed.LoggedColumn(in.string(), oid(), in.int32(), identity));
        }
        relations.put(oid, new LoggedRelation(full, columns));
        routes.remove(oid);
    }

    private void change(boolean hasNewRow) throws IOException {
        Route route = routes.computeIfAbsent(oid(), this::route);
        if (route.feeds().isEmpty()) {
            return;
        }
        byte[][] before = null;
        if (in.int8() != 'N') {
            before = tuple(route.needed());
            in.skip(hasNewRow ? 1 : 0);
        }
        byte[][] after = hasNewRow ? tuple(route.needed()) : null;
        for (TableFeed feed : route.feeds()) {
            feed.record(journal, before, after);
        }
    }

    private void truncate() throws IOException {
        int count = in.int32();
        in.skip(1);
        for (int i = 0; i < count; i++) {
            routes.computeIfAbsent(oid(), this::route).feeds().forEach(feed -> feed.truncated(journal));
        }
    }

    /** The event trigger tells of each new partition or child. Other messages are not ours. */
    private void message() throws IOException {
        boolean transactional = in.int8() == 1;
        in.skip(Long.BYTES);
        if (transactional && in.string().equals(journal.name()) && in.int32() == 2 * Integer.BYTES) {
            journal.adopt(oid(), oid());
        }
    }

    private byte[][] tuple(BitSet needed) throws IOException {
        byte[][] values = new byte[in.int16()][];
        long room = maxRowBytes;
        for (int i = 0; i < values.length; i++) {
            int kind = in.int8();
            if (kind == 'u') {
                values[i] = TableFeed.UNCHANGED;
            } else if (kind == 't') {
                int length = in.int32();
                if (needed.get(i) && length <= room) {
                    values[i] = in.bytes(length);
                    room -= length;
                } else {
                    values[i] = TableFeed.TOO_LARGE;
                    in.skip(length);
                }
            }
        }
        return values;
    }

    private Route route(long oid) {
        LoggedRelation relation = Objects.requireNonNull(relations.get(oid));
        List<TableFeed> feeds = journal.feeds().stream()
                .filter(feed -> feed.parts().contains(oid))
                .map(feed -> new TableFeed(feed, FeedSpec.of(feed), oid, relation.full(), relation.columns(), maskKey))
                .toList();
        BitSet needed = new BitSet();
        feeds.forEach(feed -> feed.needed().forEach(needed::set));
        return new Route(feeds, needed);
    }

    private long oid() throws IOException {
        return Integer.toUnsignedLong(in.int32());
    }
}
