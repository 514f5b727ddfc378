package dev.tidemark.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.source.ConnectionSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries connections to a test database, and can stall and cut one in the middle of an answer. */
public final class Wire implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("//([^/:]+):(\\d+)");

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);
    private final AtomicLong carried = new AtomicLong();
    private final Semaphore cuts = new Semaphore(0);
    private final ConnectionSettings settings;
    private volatile boolean flowing;

    public Wire(ConnectionSettings direct) throws IOException {
        Matcher address = ADDRESS.matcher(direct.url());
        assertThat(address.find()).as("a host and a port in the URL").isTrue();
        String host = address.group(1);
        int port = Integer.parseInt(address.group(2));
        ConnectionSettings wired = ConnectionSettings.jdbc(
                address.replaceFirst("//127.0.0.1:" + listener.getLocalPort()), direct.username(), direct.password());
        settings = direct.unboundedSlot() ? wired.withUnboundedSlot() : wired;
        threads.submit(() -> {
            while (true) {
                connect(listener.accept(), host, port);
            }
        });
    }

    /** The same database, through this wire. */
    public ConnectionSettings settings() {
        return settings;
    }

    /** The connection that takes the database's answers past this many more bytes stalls, until {@link #cut()}. A log's reader is spared. */
    public void stallAfter(long bytes) {
        allowance.set(bytes);
    }

    /** The bytes so far, in both directions. */
    public long carried() {
        return carried.get();
    }

    /** Lets the stalled connection go on. */
    public void flow() {
        flowing = true;
        cuts.release();
    }

    public void cut() {
        cuts.release();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    /** While the database is down, the client's connection just ends. */
    private void connect(Socket client, String host, int port) throws IOException {
        try {
            Socket server = new Socket(host, port);
            for (Socket socket : List.of(client, server)) {
                socket.setTcpNoDelay(true);
                sockets.add(socket);
            }
            AtomicBoolean readsLog = new AtomicBoolean();
            threads.submit(() -> carry(client, server, false, readsLog));
            threads.submit(() -> carry(server, client, true, readsLog));
        } catch (IOException e) {
            client.close();
        }
    }

    private Void carry(Socket from, Socket to, boolean answers, AtomicBoolean readsLog)
            throws IOException, InterruptedException {
        try (from;
                to) {
            byte[] buffer = new byte[16_384];
            for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
                if (!answers
                        && new String(buffer, 0, read, StandardCharsets.ISO_8859_1).contains("START_REPLICATION")) {
                    readsLog.set(true);
                }
                if (answers && !readsLog.get() && allowance.addAndGet(-read) < 0) {
                    allowance.set(Long.MAX_VALUE);
                    cuts.acquire();
                    if (!flowing) {
                        break;
                    }
                }
                carried.addAndGet(read);
                to.getOutputStream().write(buffer, 0, read);
            }
            return null;
        }
    }
}
