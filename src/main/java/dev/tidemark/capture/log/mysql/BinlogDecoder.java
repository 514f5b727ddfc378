package dev.tidemark.capture.log.mysql;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.store.journal.JournalWriter;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** Reads the events of one connection to the binary log, and finds where its transactions begin and end. */
final class BinlogDecoder {
    private static final int QUERY = 2;
    private static final int ROTATE = 4;
    private static final int FORMAT = 15;
    private static final int XID = 16;
    private static final int LOAD_QUERY = 18;
    private static final int TABLE_MAP = 19;
    private static final int HEARTBEAT = 27;
    private static final int GTID = 33;
    private static final int ANONYMOUS_GTID = 34;
    private static final int XA_PREPARE = 38;
    private static final int PAYLOAD = 40;
    private static final int HEARTBEAT_V2 = 41;
    private static final int TAGGED_GTID = 42;
    private static final int MARIADB_GTID = 162;
    private static final int COMPRESSED_QUERY = 165;

    /** A stop, a statement's variables and files, comments, lists of GTIDs, a group's notes, checkpoints, encryption. */
    private static final Set<Integer> WITHOUT_CHANGES =
            Set.of(3, 5, 9, 11, 13, 14, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164);

    private static final int HEADER_BYTES = 19;
    private static final int CHECKSUM_BYTES = 4;
    private static final int MOST_STATEMENT_BYTES = 1 << 20;
    private static final int ARTIFICIAL = 0x20;
    private static final int IGNORABLE = 0x80;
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
    private boolean checksummed;
    private boolean severalStatements;
    private long place;
    private long fileCreated;
    private String xid = "";

    BinlogDecoder(JournalWriter journal, boolean checksummed) {
        this.transactions = new BinlogTransactions(journal);
        this.rows = new RowEvents(transactions);
        this.checksummed = checksummed;
        this.place = journal.position();
    }

    /** The number of the present file and the second in which it was begun; empty until its first event has come. */
    String file() {
        return fileCreated == 0 ? "" : BinlogServer.fileOf(place) + "@" + fileCreated;
    }

    boolean isInTransaction() {
        return transactions.isOpen();
    }

    /** Returns whether the server had nothing to send. */
    boolean decode(InputStream event) throws IOException {
        ByteBuffer header = read(event, HEADER_BYTES);
        int type = header.get(4) & 0xff;
        long length = Integer.toUnsignedLong(header.getInt(9)) - HEADER_BYTES;
        long next = Integer.toUnsignedLong(header.getInt(13));
        if (next == 0 && transactions.isOpen()) {
            // MariaDB 11.4 gives no offset to the events within a transaction.
            next = (BinlogServer.offsetOf(place) + HEADER_BYTES + length) & 0xffffffffL;
        }
        if (type == HEARTBEAT || type == HEARTBEAT_V2) {
            return true;
        }
        if (type == FORMAT) {
            checksummed = read(event, length).get((int) length - CHECKSUM_BYTES - 1) != 0;
            fileCreated = Integer.toUnsignedLong(header.getInt(0));
            length = 0;
        } else if (checksummed) {
            length -= CHECKSUM_BYTES;
        }
        if (type == ROTATE) {
            rotate(read(event, length));
        } else if (next != 0 && (header.getShort(17) & ARTIFICIAL) == 0) {
            long start = place;
            place += next - BinlogServer.offsetOf(place);
            if (place <= start) {
                throw new Broken("One transaction made a file of the binary log larger than 4 GB.");
            }
            apply(header, event, length, start);
        }
        return false;
    }

    void tick(boolean idle) {
        transactions.tick(idle);
    }

    private void rotate(ByteBuffer event) {
        long next = BinlogServer.place(text(event, Long.BYTES), event.getLong(0));
        if (next > place) {
            fileCreated = 0;
            place = next;
            end();
        }
    }

    private void apply(ByteBuffer header, InputStream event, long length, long start) throws IOException {
        int type = header.get(4) & 0xff;
        if (type == FORMAT || WITHOUT_CHANGES.contains(type) || (header.getShort(17) & IGNORABLE) != 0) {
            event.skipNBytes(length);
            if (!transactions.isOpen()) {
                end();
            }
            return;
        }
        transactions.begin(start, Integer.toUnsignedLong(header.getInt(0)));
        switch (type) {
            case GTID, ANONYMOUS_GTID, TAGGED_GTID -> event.skipNBytes(length);
            case MARIADB_GTID -> {
                byte flags = read(event, length).get(Long.BYTES + Integer.BYTES);
                severalStatements = (flags & MARIADB_STANDALONE) == 0;
                if ((flags & MARIADB_XA) != 0) {
                    transactions.beginXa();
                }
            }
            case QUERY, COMPRESSED_QUERY -> statement(readStatement(type, event, length));
            case LOAD_QUERY -> judge(readStatement(type, event, length));
            case TABLE_MAP -> rows.map(read(event, length));
            case PAYLOAD -> payload(event, length, start);
            case XID, XA_PREPARE -> {
                if (read(event, length).get(0) == 0 && type == XA_PREPARE) {
                    transactions.prepareXa(xid);
                }
                end();
            }
            default -> other(type, event, length);
        }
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
        for (BinlogTransactions.Followed table : transactions.followed()) {
            if (!statement.mayTouch(table.table())) {
                continue;
            }
            if (statement.writes()) {
                transactions.doubt(table);
            } else {
                transactions.gap(table, table.table().shown() + " was altered, truncated, renamed or replaced.");
            }
        }
    }

    private static LoggedStatement readStatement(int type, InputStream event, long length) throws IOException {
        ByteBuffer body = read(event, Math.min(length, MOST_STATEMENT_BYTES));
        event.skipNBytes(length - body.limit());
        int databaseAt = (type == LOAD_QUERY ? 26 : 13) + (body.getShort(11) & 0xffff);
        int databaseLength = body.get(8) & 0xff;
        String database = text(body.slice(databaseAt, databaseLength), 0);
        int sqlAt = databaseAt + databaseLength + 1;
        boolean whole = length == body.limit();
        if (type != COMPRESSED_QUERY) {
            return new LoggedStatement(database, text(body, sqlAt), whole);
        }
        byte[] sql = whole ? RowEvents.inflate(body.position(sqlAt), MOST_STATEMENT_BYTES) : new byte[0];
        return new LoggedStatement(database, text(ByteBuffer.wrap(sql), 0), whole && sql.length < MOST_STATEMENT_BYTES);
    }

    /** A compressed transaction: some fields of a type, a length and a value, and then its events without checksums. */
    private void payload(InputStream event, long length, long start) throws IOException {
        long left = length - 1;
        boolean compressed = true;
        for (int field = event.read(); field > 0; field = event.read()) {
            ByteBuffer value = read(event, event.read());
            compressed &= field != 2 || value.get(0) == 0;
            left -= 2 + value.limit();
        }
        InputStream content = new Prefix(event, left);
        try (InputStream events =
                new BufferedInputStream(compressed ? new ZstdInputStreamNoFinalizer(content) : content)) {
            while (transactions.isOpen()) {
                ByteBuffer header = read(events, HEADER_BYTES);
                apply(header, events, Integer.toUnsignedLong(header.getInt(9)) - HEADER_BYTES, start);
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

    static ByteBuffer read(InputStream event, long length) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(length)];
        if (event.readNBytes(bytes, 0, bytes.length) < length) {
            throw new EOFException();
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static String text(ByteBuffer bytes, int from) {
        return StandardCharsets.UTF_8.decode(bytes.position(from)).toString();
    }
}
