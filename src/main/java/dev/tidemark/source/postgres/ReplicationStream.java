package dev.tidemark.source.postgres;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyDual;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutor;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A connection in logical replication mode. The driver's own stream holds each message whole, at whatever size, and
 * confirms positions by itself. So messages are read piece by piece here, and what is not wanted is skipped.
 */
public final class ReplicationStream implements AutoCloseable {
    public enum Message {
        NONE,
        /** The server has sent all that it has decoded; {@link #serverPosition()} tells how far that is. */
        KEEPALIVE,
        /** The output plugin's message follows. */
        DATA
    }

    /** The server sends something at least every half of its timeout, which the session sets to a minute. */
    private static final int SILENCE_MILLIS = 120_000;

    private static final int STATUS_BYTES = 34;

    /** A message that took longer than this to begin had not arrived yet. */
    private static final long WAITED_NANOS = 10_000;

    private static final long GATHER_NANOS = 2_000_000;

    private final BaseConnection connection;
    private final PGStream stream;
    private final boolean gathers;
    private @Nullable CopyDual copy;
    private int left;
    private long serverPosition;
    private boolean replyWanted;

    ReplicationStream(BaseConnection connection) {
        this.connection = connection;
        stream = CopyStream.streamOf(connection.getQueryExecutor());
        // Decrypting a message can take as long as waiting for one.
        gathers = !(stream.getSocket() instanceof SSLSocket) && !stream.isGssEncrypted();
    }

    /** Waits for the transactions that are open, and returns the position from which the slot has every commit. */
    public long createSlot(String slot) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "CREATE_REPLICATION_SLOT " + slot + " LOGICAL pgoutput NOEXPORT_SNAPSHOT")) {
            row.next();
            return LogSequenceNumber.valueOf(row.getString("consistent_point")).asLong();
        }
    }

    public void start(String slot, String publication, long position) throws SQLException, IOException {
        copy = connection
                .getCopyAPI()
                .copyDual("START_REPLICATION SLOT " + slot + " LOGICAL "
                        + LogSequenceNumber.valueOf(position).asString()
                        + " (proto_version '1', messages 'true', publication_names '"
                        + publication + "')");
        stream.setNetworkTimeout(SILENCE_MILLIS);
    }

    /** Passes the rest of the last message, and waits this long for the next to begin. */
    public Message next(int millis) throws SQLException, IOException {
        skip(left);
        int type;
        long asked = System.nanoTime();
        try {
            stream.setNetworkTimeout(millis);
            type = stream.peekChar();
        } catch (SocketTimeoutException e) {
            return Message.NONE;
        } finally {
            stream.setNetworkTimeout(SILENCE_MILLIS);
        }
        if (gathers && System.nanoTime() - asked > WAITED_NANOS) {
            // The server writes each message by itself, and both sides would pay to wake this thread for every one.
            LockSupport.parkNanos(GATHER_NANOS);
        }
        if (type == 'E') {
            // The driver makes an exception of it.
            Objects.requireNonNull(copy).readFromCopy();
        }
        if (type != 'd' && type != 'N' && type != 'S') {
            throw new IOException("The server ended the stream");
        }
        stream.receiveChar();
        left = stream.receiveInteger4() - Integer.BYTES;
        return type == 'd' ? header() : Message.NONE;
    }

    public long serverPosition() {
        return serverPosition;
    }

    public boolean wantsReply() {
        return replyWanted;
    }

    /** Lets the slot forget all before the position. */
    public void confirm(long position, boolean askForKeepalive) throws SQLException {
        byte[] status = ByteBuffer.allocate(STATUS_BYTES)
                .put((byte) 'r')
                .putLong(position)
                .putLong(position)
                .putLong(position)
                .putLong(0)
                .put((byte) (askForKeepalive ? 1 : 0))
                .array();
        Objects.requireNonNull(copy).writeToCopy(status, 0, status.length);
        copy.flushCopy();
        replyWanted = false;
    }

    public int int8() throws IOException {
        left--;
        return stream.receiveChar();
    }

    public int int16() throws IOException {
        left -= Short.BYTES;
        return stream.receiveInteger2();
    }

    public int int32() throws IOException {
        left -= Integer.BYTES;
        return stream.receiveInteger4();
    }

    public long int64() throws IOException {
        return ((long) int32() << Integer.SIZE) | Integer.toUnsignedLong(int32());
    }

    /** A text that ends with a zero byte. */
    public String string() throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int next = int8(); next != 0; next = int8()) {
            text.write(next);
        }
        return text.toString(StandardCharsets.UTF_8);
    }

    public byte[] bytes(int count) throws IOException {
        left -= count;
        return stream.receive(count);
    }

    public void skip(int count) throws IOException {
        left -= count;
        CopyStream.skip(stream, count);
    }

    /** Any thread may call it. A server that is making a slot notices only a cancel request. */
    @Override
    public void close() {
        QueryExecutor executor = connection.getQueryExecutor();
        try {
            if (copy == null) {
                executor.sendQueryCancel();
            }
        } catch (SQLException e) {
            // The slot is then made, and dropped by the next reader or with the last subscription.
        } finally {
            executor.abort();
        }
    }

    private Message header() throws IOException {
        if (int8() == 'w') {
            // Two positions and a time, which the plugin's own messages tell better.
            skip(3 * Long.BYTES);
            return Message.DATA;
        }
        serverPosition = int64();
        skip(Long.BYTES);
        replyWanted |= int8() != 0;
        return Message.KEEPALIVE;
    }
}
