package dev.tidemark.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Carries connections to a database, and counts their bytes in both directions. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(Lab.freePort(), 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong bytes = new AtomicLong();
    private final Database direct;

    Relay(Database direct) throws IOException {
        this.direct = direct;
        threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), direct.port());
                threads.submit(() -> carry(client, server));
                threads.submit(() -> carry(server, client));
            }
        });
    }

    /** The same database, through this relay. */
    Database database() {
        return new Database(direct.programs(), listener.getLocalPort(), direct.name(), direct.password());
    }

    long bytesOf(Contender contender, int round) throws Exception {
        long before = bytes.get();
        contender.work().run(round);
        return bytes.get() - before;
    }

    private Void carry(Socket from, Socket to) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[65_536];
            for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
                bytes.addAndGet(read);
                to.getOutputStream().write(buffer, 0, read);
            }
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
    }
}
