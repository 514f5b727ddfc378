package dev.tidemark.capture.log.mysql;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.tidemark.capture.log.mysql.image.RowLayout;
import dev.tidemark.source.mysql.BinlogServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** Reads the events of one connection to the binary log, and finds where its transactions begin and end. */
final class BinlogDecoder {
    /** A stop, a statement's variables and files, comments, lists of GTIDs, a group's notes, checkpoints, encryption. */
    private static final Set<Integer> WITHOUT_CHANGES =
            Set.of(3, 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164);

    private static final int COMMIT_TIME_AT = 42;
    private static final int COMMIT_TIME_BYTES = 7;
    private static final int MARIADB_STANDALONE = 1;
    private static final int MARIADB_XA = 64;

    /** The log does not go on from the journal's place. */
    static final class Broken extends IOException {
        private static final long serialVersionUID = 1L;

        Broken(String reason) {
            super(reason);
        }
    }

    private final BinlogTransactions transactions;
    private final RowEvents rows;
    private final ReadGtids gtids;
    private final long shift;
    private boolean checksummed;
    private boolean severalStatements;
    private long place;
    private long fileCreated;
    private String xid = "";

    /** @param shift what the journal adds to the places of this server's log, and has added to this one */
    BinlogDecoder(BinlogTransactions transactions, ReadGtids gtids, long place, long shift, boolean checksummed) {
        this.transactions = transactions;
        this.rows = new RowEvents(transactions);
        this.gtids = gtids;
        this.place = place;
        this.shift = shift;
        this.checksummed = checksummed;
    }

    /** The number of the present file and the second in which it was begun; empty until its first event has come. */
    String file() {
        return fileCreated == 0 ? "" : BinlogServer.fileOf(place) + "@" + fileCreated;
    }

    /** Returns whether the server had nothing to send. */
    boolean decode(InputStream event) throws IOException {
        EventHeader header = EventHeader.read(event);
        long length = header.length();
        long next = header.next();
        if (next == 0 && transactions.isOpen()) {
            // MariaDB 11.4 gives no offset to the events within a transaction.
            next = (BinlogServer.offsetOf(place) + EventHeader.BYTES + length) & 0xffffffffL;
        }
        if (header.isHeartbeat()) {
            return true;
        }
        if (header.type() == EventHeader.FORMAT) {
            checksummed = EventHeader.announcesChecksums(EventHeader.bytes(event, length));
            fileCreated = header.seconds();
            length = 0;
        } else if (checksummed) {
            length -= EventHeader.CHECKSUM_BYTES;
        }
        if (header.type() == EventHeader.ROTATE) {
            rotate(EventHeader.rotatesTo(EventHeader.bytes(event, length)) + shift);
        } else if (next != 0 && !header.isArtificial()) {
            long start = place;
            place += next - BinlogServer.offsetOf(place);
            if (place <= start) {
                throw new Broken("One transaction made a file of the binary log larger than 4 GB.");
            }
            apply(header, event, length, start);
        }
        return false;
    }

    private void rotate(long next) {
        if (next > place) {
            fileCreated = 0;
            place = next;
            end();
        }
    }

    private void apply(EventHeader header, InputStream event, long length, long start) throws IOException {
        int type = header.type();
        if (header.isGtid()) {
            begin(header, EventHeader.bytes(event, length), start);
            return;
        }
        if (type == EventHeader.FORMAT || WITHOUT_CHANGES.contains(type) || header.isIgnorable()) {
            event.skipNBytes(length);
            if (!transactions.isOpen()) {
                end();
            }
            return;
        }
        transactions.begin(start, TimeUnit.SECONDS.toMicros(header.seconds()));
        switch (type) {
            case EventHeader.QUERY, EventHeader.COMPRESSED_QUERY ->
                statement(LoggedStatement.read(type, event, length));
            case EventHeader.LOAD_QUERY -> judge(LoggedStatement.read(type, event, length));
            case EventHeader.TABLE_MAP -> rows.map(EventHeader.bytes(event, length));
            case EventHeader.PAYLOAD -> payload(event, length, start);
            case EventHeader.XID, EventHeader.XA_PREPARE -> {
                if (EventHeader.bytes(event, length).get(0) == 0 && type == EventHeader.XA_PREPARE) {
                    transactions.prepareXa(xid);
                }
                end();
            }
            default -> other(type, event, length);
        }
    }

    private void begin(EventHeader header, ByteBuffer gtid, long start) throws Broken {
        boolean timed = (header.type() == EventHeader.GTID || header.type() == EventHeader.ANONYMOUS_GTID)
                && gtid.limit() >= COMMIT_TIME_AT + COMMIT_TIME_BYTES;
        transactions.begin(start, timed ? commitTime(gtid) : TimeUnit.SECONDS.toMicros(header.seconds()));
        if (header.type() == EventHeader.MARIADB_GTID) {
            long number = gtid.getLong();
            gtids.add(Gtids.Domains.name(gtid.getInt(), header.server(), number), start);
            byte flags = gtid.get();
            severalStatements = (flags & MARIADB_STANDALONE) == 0;
            if ((flags & MARIADB_XA) != 0) {
                transactions.beginXa();
            }
        } else if (header.type() == EventHeader.GTID) {
            gtid.position(1);
            UUID server = new UUID(Long.reverseBytes(gtid.getLong()), Long.reverseBytes(gtid.getLong()));
            gtids.add(server + ":" + gtid.getLong(), start);
        } else {
            gtids.forget();
        }
    }

    /** On a replica the highest bit is set, and the time of the first server's commit follows. */
    private static long commitTime(ByteBuffer gtid) {
        boolean replicated = gtid.get(COMMIT_TIME_AT + COMMIT_TIME_BYTES - 1) < 0;
        return RowLayout.littleEndian(gtid, COMMIT_TIME_AT + (replicated ? COMMIT_TIME_BYTES : 0), COMMIT_TIME_BYTES);
    }

    private void other(int type, InputStream event, long length) throws IOException {
        if (RowEvents.holdsRows(type)) {
            rows.rows(type, event, length);
            return;
        }
        event.skipNBytes(length);
        transactions
                .followed()
                .forEach(table -> transactions.gap(
                        table,
                        "The binary log reports an incident, or has an event of the unknown type " + type + "."));
        if (!severalStatements) {
            end();
        }
    }

    private void statement(LoggedStatement statement) {
        String sql = statement.sql();
        String behindXa = sql.startsWith("XA ") ? sql.substring(sql.indexOf(' ', "XA ".length()) + 1) : "";
        if (sql.startsWith("ROLLBACK")) {
            transactions.rolledBack();
        }
        if (sql.equals("BEGIN")) {
            severalStatements = true;
        } else if (sql.startsWith("XA START ")) {
            severalStatements = true;
            transactions.beginXa();
        } else if (sql.startsWith("XA END ")) {
            xid = behindXa;
        } else if (sql.startsWith("XA COMMIT ")) {
            transactions.commitXa(behindXa);
            end();
        } else if (sql.startsWith("XA ROLLBACK ")) {
            transactions.rollBackXa(behindXa);
            end();
        } else if (sql.equals("COMMIT") || sql.equals("ROLLBACK")) {
            end();
        } else {
            judge(statement);
            if (!severalStatements) {
                end();
            }
        }
    }

    /** After DDL the layout of a table's events is not certain, and its rows may have changed without any. */
    private void judge(LoggedStatement statement) {
        if (statement.harmless()) {
            return;
        }
        for (FollowedTable table : transactions.followed()) {
            // No comparison stands behind a feed of every version, to find what a trigger or a view has written.
            boolean indirect = table.hasWholeRows() && statement.writes() && statement.mayReach(table.table());
            if (!indirect && !statement.mayTouch(table.table())) {
                continue;
            }
            if (statement.writes()) {
                transactions.doubt(table);
            } else {
                transactions.gap(table, table.table().shown() + " was altered, truncated, renamed or replaced.");
            }
        }
    }

    /** A compressed transaction: some fields of a type, a length and a value, and then its events without checksums. */
    private void payload(InputStream event, long length, long start) throws IOException {
        long left = length - 1;
        boolean compressed = true;
        for (int field = event.read(); field > 0; field = event.read()) {
            ByteBuffer value = EventHeader.bytes(event, event.read());
            compressed &= field != 2 || value.get(0) == 0;
            left -= 2 + value.limit();
        }
        InputStream content = new Prefix(event, left);
        try (InputStream events =
                new BufferedInputStream(compressed ? new ZstdInputStreamNoFinalizer(content) : content)) {
            while (transactions.isOpen()) {
                EventHeader header = EventHeader.read(events);
                apply(header, events, header.length(), start);
            }
        }
    }

    /** The first bytes of a stream, which stays open. */
    private static final class Prefix extends InputStream {
        private final InputStream whole;
        private long left;

        Prefix(InputStream whole, long length) {
            this.whole = whole;
            this.left = length;
        }

        @Override
        public int read() throws IOException {
            return left-- > 0 ? whole.read() : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            int read = left > 0 ? whole.read(target, offset, (int) Math.min(length, left)) : -1;
            left -= Math.max(read, 0);
            return read;
        }
    }

    private void end() {
        severalStatements = false;
        rows.forgetTables();
        transactions.end(place);
    }
}
