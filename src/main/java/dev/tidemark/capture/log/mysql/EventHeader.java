package dev.tidemark.capture.log.mysql;

import dev.tidemark.source.mysql.BinlogServer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * What leads every event of the binary log.
 *
 * @param length that of the rest, with its checksum
 * @param next the offset behind the event
 */
record EventHeader(long seconds, int type, long server, long length, long next, int flags) {
    static final int BYTES = 19;
    static final int CHECKSUM_BYTES = 4;

    static final int QUERY = 2;
    static final int ROTATE = 4;
    static final int FORMAT = 15;
    static final int XID = 16;
    static final int LOAD_QUERY = 18;
    static final int TABLE_MAP = 19;
    static final int GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int XA_PREPARE = 38;
    static final int PAYLOAD = 40;
    static final int TAGGED_GTID = 42;
    static final int MARIADB_GTID = 162;
    static final int MARIADB_GTID_LIST = 163;
    static final int COMPRESSED_QUERY = 165;

    private static final int HEARTBEAT = 27;
    private static final int HEARTBEAT_V2 = 41;
    private static final int ARTIFICIAL = 0x20;
    private static final int IGNORABLE = 0x80;

    static EventHeader read(InputStream event) throws IOException {
        ByteBuffer header = bytes(event, BYTES);
        return new EventHeader(
                Integer.toUnsignedLong(header.getInt()),
                header.get() & 0xff,
                Integer.toUnsignedLong(header.getInt()),
                Integer.toUnsignedLong(header.getInt()) - BYTES,
                Integer.toUnsignedLong(header.getInt()),
                header.getShort());
    }

    static ByteBuffer bytes(InputStream event, long length) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(length)];
        if (event.readNBytes(bytes, 0, bytes.length) < length) {
            throw new EOFException();
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static boolean announcesChecksums(ByteBuffer format) {
        return format.get(format.limit() - CHECKSUM_BYTES - 1) != 0;
    }

    static long rotatesTo(ByteBuffer rotate) {
        long offset = rotate.getLong();
        return BinlogServer.place(StandardCharsets.UTF_8.decode(rotate).toString(), offset);
    }

    boolean isHeartbeat() {
        return type == HEARTBEAT || type == HEARTBEAT_V2;
    }

    boolean isGtid() {
        return type == GTID || type == ANONYMOUS_GTID || type == TAGGED_GTID || type == MARIADB_GTID;
    }

    boolean isArtificial() {
        return (flags & ARTIFICIAL) != 0;
    }

    boolean isIgnorable() {
        return (flags & IGNORABLE) != 0;
    }
}
