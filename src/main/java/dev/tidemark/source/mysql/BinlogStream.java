package dev.tidemark.source.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.SourceLimits;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.export.SslMode;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;
import org.mariadb.jdbc.plugin.tls.TlsSocketPluginLoader;

/**
 * A connection that receives the binary log. The library logs in and asks for the log. Its own loop would hold each
 * event whole in memory and skip one that it cannot read, so the events are taken from it as a stream.
 */
public final class BinlogStream extends BinaryLogClient {
    private static final int HEARTBEAT_MILLIS = 40;
    private static final int SILENCE_MILLIS = 60_000;
    private static final int FULL_PACKET = 0xffffff;
    private static final int ERROR = 0xff;

    /** A message has a marker, and then the event's time, its type and its server's id. */
    private static final int SENDER_AT = 6;

    private final Socket socket = new Socket();

    /** Takes the events. It need not read one to its end. */
    public interface Receiver {
        /** Returns whether to go on. */
        boolean receive(InputStream event) throws IOException;
    }

    private BinlogStream(HostAddress address, Configuration url) {
        super(
                address.host,
                address.port,
                Objects.requireNonNullElse(url.user(), ""),
                Objects.requireNonNullElse(url.password(), ""));
    }

    /** @param encrypted whether the ordinary connections are, so that this one is no weaker */
    static BinlogStream to(Configuration url, boolean encrypted, SourceLimits limits) throws SQLException {
        HostAddress address = onlyAddress(url);
        BinlogStream stream = new BinlogStream(address, url);
        stream.setKeepAlive(false);
        stream.setHeartbeatInterval(HEARTBEAT_MILLIS);
        stream.setConnectTimeout(limits.connectTimeout().toMillis());
        // A server ends the connection of another replica that has the same id.
        stream.setServerId(ThreadLocalRandom.current().nextLong(1L << 30, 1L << 31));
        // From version 11.4 on, MariaDB leaves out the offsets within a transaction, so every event must be counted.
        stream.setUseSendAnnotateRowsEvent(true);
        stream.setSocketFactory(stream::socket);
        if (encrypted) {
            stream.secure(url, address);
        }
        return stream;
    }

    private static HostAddress onlyAddress(Configuration url) {
        if (url.addresses().size() != 1 || url.addresses().get(0).host == null) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "LOG follows the log of one server, over TCP. Name exactly one host in the connection's URL.");
        }
        return url.addresses().get(0);
    }

    /**
     * Returns when the receiver has had enough. The server's refusal is a {@link ServerException}.
     *
     * @param server the id of the server whose log has this place
     */
    public void follow(String base, long place, long server, Cancellation cancellation, Receiver receiver)
            throws IOException {
        setBinlogFilename("%s.%06d".formatted(base, BinlogServer.fileOf(place)));
        setBinlogPosition(BinlogServer.offsetOf(place));
        follow(server, cancellation, receiver);
    }

    /** The server leaves out the transactions that have these GTIDs. */
    public void followBehind(String gtids, long server, Cancellation cancellation, Receiver receiver)
            throws IOException {
        setGtidSet(gtids);
        follow(server, cancellation, receiver);
    }

    private void follow(long server, Cancellation cancellation, Receiver receiver) throws IOException {
        registerLifecycleListener(new AbstractLifecycleListener() {
            @Override
            public void onConnect(BinaryLogClient client) {
                try {
                    InputStream wire = new BufferedInputStream(channel.getInputStream(), 1 << 16);
                    requireSender(wire, server);
                    receive(wire, receiver);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                } finally {
                    hangUp();
                }
            }
        });
        Runnable withdraw = cancellation.onCancel(this::hangUp);
        try {
            connect();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } finally {
            withdraw.run();
            hangUp();
        }
    }

    /** During a failover, a new connection may lead to another server than the last one did. */
    private static void requireSender(InputStream wire, long server) throws IOException {
        wire.mark(Integer.BYTES + SENDER_AT + Integer.BYTES);
        ByteBuffer first = ByteBuffer.wrap(new Message(wire).readNBytes(SENDER_AT + Integer.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
        wire.reset();
        if (first.limit() == SENDER_AT + Integer.BYTES
                && first.get(0) == 0
                && first.getInt(SENDER_AT) != (int) server) {
            throw new SocketException("Another server answers");
        }
    }

    private void receive(InputStream wire, Receiver receiver) throws IOException {
        for (boolean more = true; more; ) {
            Message message = new Message(wire);
            int marker = message.read();
            if (marker == ERROR) {
                throw new ServerException("The server ended the log", message.read() | (message.read() << 8), "HY000");
            }
            if (marker != 0) {
                throw new EOFException();
            }
            more = receiver.receive(message);
            message.skipRest();
        }
    }

    private Socket socket() throws SocketException {
        socket.setSoTimeout(SILENCE_MILLIS);
        return socket;
    }

    private void hangUp() {
        try {
            socket.close();
        } catch (IOException e) {
            // It is closed either way.
        }
    }

    /** With no certificate named, the driver's own check relies on a login that the library lacks. The JVM's is used. */
    private void secure(Configuration url, HostAddress address) throws SQLException {
        boolean verifies = url.sslMode() == SslMode.VERIFY_CA || url.sslMode() == SslMode.VERIFY_FULL;
        boolean named = url.serverSslCert() != null || url.trustStore() != null;
        TlsSocketPlugin tls = TlsSocketPluginLoader.get(url.tlsSocketType());
        ExceptionFactory failures = new ExceptionFactory(url, address);
        var keys = tls.getKeyManager(url, failures);
        var trust = verifies && !named ? null : tls.getTrustManager(url, failures, address);
        setSSLMode(url.sslMode() == SslMode.VERIFY_FULL ? SSLMode.VERIFY_IDENTITY : SSLMode.REQUIRED);
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys, trust, null);
            setSslSocketFactory(plain -> {
                try {
                    return (SSLSocket) context.getSocketFactory().createSocket(plain, address.host, address.port, true);
                } catch (IOException e) {
                    throw new SocketException("No TLS");
                }
            });
        } catch (GeneralSecurityException e) {
            throw new SQLException("No SSL", e);
        }
    }

    /** One message of the protocol, which goes on in another packet as long as its packets are full. */
    private static final class Message extends InputStream {
        private final InputStream wire;
        private int left;
        private boolean continues = true;

        Message(InputStream wire) {
            this.wire = wire;
        }

        @Override
        public int read() throws IOException {
            if (!hasMore()) {
                return -1;
            }
            left--;
            return next();
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (length == 0 || !hasMore()) {
                return length == 0 ? 0 : -1;
            }
            int read = wire.read(target, offset, Math.min(length, left));
            if (read < 0) {
                throw new EOFException();
            }
            left -= read;
            return read;
        }

        void skipRest() throws IOException {
            while (hasMore()) {
                wire.skipNBytes(left);
                left = 0;
            }
        }

        private boolean hasMore() throws IOException {
            if (left == 0 && continues) {
                left = next() | (next() << 8) | (next() << 16);
                continues = left == FULL_PACKET;
                next();
            }
            return left > 0;
        }

        private int next() throws IOException {
            int value = wire.read();
            if (value < 0) {
                throw new EOFException();
            }
            return value;
        }
    }
}
