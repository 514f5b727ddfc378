package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.log.mysql.image.ImageReader;
import dev.tidemark.capture.log.mysql.image.RowLayout;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.store.journal.JournalEntry.Kind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.InflaterInputStream;

/** Finds the keys or the whole rows in the events that hold rows. What does not read exactly as its layout says is a gap. */
final class RowEvents {
    static final int MOST_EVENT_BYTES = (int) Math.min(Runtime.getRuntime().maxMemory() / 8, 1 << 30);

    private static final String TOO_LARGE = "is too large for this heap";
    private static final int TABLE_ID_BYTES = 6;
    private static final int PARTIAL_UPDATE = 39;

    /** Each kind has an insert, an update and a delete, in that order. MariaDB's two are compressed. */
    private static final int FIRST_V1 = 23;

    private static final int FIRST_V2 = 30;
    private static final int FIRST_COMPRESSED_V1 = 166;
    private static final int FIRST_COMPRESSED_V2 = 169;

    private record Mapped(List<FollowedTable> tables, RowLayout layout) {}

    private final BinlogTransactions transactions;
    private final Map<Long, Mapped> mapped = new HashMap<>();

    RowEvents(BinlogTransactions transactions) {
        this.transactions = transactions;
    }

    static boolean holdsRows(int type) {
        return type == PARTIAL_UPDATE || kindOf(type) > 0;
    }

    /** MariaDB's compression: a byte that tells the size of the length, that length, and then zlib's format. */
    static byte[] inflate(ByteBuffer compressed, int mostBytes) throws IOException {
        int start = compressed.position() + 1 + (compressed.get(compressed.position()) & 7);
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(
                compressed.array(), compressed.arrayOffset() + start, compressed.limit() - start))) {
            return in.readNBytes(mostBytes);
        }
    }

    /** A table's number holds only within its transaction. */
    void forgetTables() {
        mapped.clear();
    }

    void map(ByteBuffer event) {
        long id = RowLayout.littleEndian(event, 0, TABLE_ID_BYTES);
        event.position(TABLE_ID_BYTES + Short.BYTES);
        String schema = name(event);
        String name = name(event);
        List<FollowedTable> tables = transactions.followed().stream()
                .filter(followed -> followed.table().is(schema, name))
                .toList();
        mapped.remove(id);
        try {
            if (!tables.isEmpty()) {
                mapped.put(id, new Mapped(tables, RowLayout.of(event)));
            }
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            tables.forEach(table -> unreadable(table, "has a column of a type that Tidemark does not know"));
        }
    }

    void rows(int type, InputStream event, long length) throws IOException {
        Mapped map = mapped.get(RowLayout.littleEndian(EventHeader.bytes(event, TABLE_ID_BYTES), 0, TABLE_ID_BYTES));
        if (map == null || length > MOST_EVENT_BYTES) {
            event.skipNBytes(length - TABLE_ID_BYTES);
            if (map != null) {
                map.tables().forEach(table -> unreadable(table, TOO_LARGE));
            }
            return;
        }
        ByteBuffer body = EventHeader.bytes(event, length - TABLE_ID_BYTES);
        for (FollowedTable table : map.tables()) {
            try {
                read(type, body.position(Short.BYTES), table.reader(map.layout()), table);
            } catch (IllegalArgumentException | IndexOutOfBoundsException | BufferUnderflowException | IOException e) {
                unreadable(
                        table,
                        "lacks a value, has one that cannot be read exactly, or does not have the table's columns");
            } catch (Problem problem) {
                if (problem.code() != ProblemCode.TOO_LARGE) {
                    throw problem;
                }
                unreadable(table, TOO_LARGE);
            }
        }
    }

    /** A session may log only some columns. A key that the new image then lacks has not changed. */
    private void read(int type, ByteBuffer body, ImageReader reader, FollowedTable table) throws IOException {
        int kind = type == PARTIAL_UPDATE ? FIRST_V2 : kindOf(type);
        if (kind == FIRST_V2 || kind == FIRST_COMPRESSED_V2) {
            body.position(body.position() + (body.getShort(body.position()) & 0xffff));
        }
        RowLayout layout = reader.layout();
        int width = RowLayout.packed(body);
        BitSet present = layout.columns(body);
        BitSet presentAfter = type == PARTIAL_UPDATE || type == kind + 1 ? layout.columns(body) : null;
        ByteBuffer rows = kind < FIRST_COMPRESSED_V1 ? body : ByteBuffer.wrap(inflate(body, MOST_EVENT_BYTES));
        if (width != layout.fields().size()
                || rows.limit() == MOST_EVENT_BYTES
                || !reader.findsAllIn(present)
                || (table.hasWholeRows() && presentAfter != null && !reader.findsAllIn(presentAfter))) {
            throw new IllegalArgumentException();
        }
        while (rows.hasRemaining()) {
            byte[][] first = reader.read(rows, present);
            if (presentAfter == null) {
                transactions.add(table, type == kind ? Kind.INSERTED : Kind.DELETED, table.masked(first));
                continue;
            }
            if (type == PARTIAL_UPDATE && layout.hasJsonDifferences(rows) && table.hasJson()) {
                throw new IllegalArgumentException();
            }
            byte[][] after = reader.read(rows, presentAfter, first);
            if (table.hasWholeRows() || !Arrays.deepEquals(first, after)) {
                transactions.add(table, Kind.REPLACED, table.masked(first));
            }
            transactions.add(table, Kind.UPDATED, table.masked(after));
        }
    }

    private void unreadable(FollowedTable table, String why) {
        transactions.gap(table, "A row of " + table.table().shown() + " in the binary log " + why + ".");
    }

    private static int kindOf(int type) {
        for (int first : new int[] {FIRST_V1, FIRST_V2, FIRST_COMPRESSED_V1, FIRST_COMPRESSED_V2}) {
            if (type >= first && type <= first + 2) {
                return first;
            }
        }
        return 0;
    }

    private static String name(ByteBuffer event) {
        int length = event.get() & 0xff;
        String name = StandardCharsets.UTF_8
                .decode(event.slice(event.position(), length))
                .toString();
        event.position(event.position() + length + 1);
        return name;
    }
}
