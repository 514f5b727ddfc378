package dev.tidemark.connect.reader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.config.ConnectorSettings;
import dev.tidemark.connect.config.EntitySettings;
import dev.tidemark.connect.convert.SourceOffset;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Downloads that end badly, from a server that does so at a known byte. */
class RunBatcherTest {
    private static final byte[] PACKAGE = IntStream.rangeClosed(1, 5)
            .mapToObj(id -> "{\"_op\":\"U\",\"id\":" + id + "}\n")
            .collect(Collectors.joining())
            .getBytes(StandardCharsets.UTF_8);

    @ParameterizedTest(name = "falls silent: {0}, {1}, {2} bytes into the fourth row")
    @CsvSource({"false,identity,0", "true,identity,0", "false,identity,9", "false,zstd,0", "false,zstd,9"})
    void goesOnBehindTheLastBatchAfterADownloadThatBreaks(boolean fallsSilent, String coding, int more)
            throws Exception {
        UnaryOperator<byte[]> encode = coding.equals("zstd") ? Zstd::compress : bytes -> bytes;
        int three = PACKAGE.length / 5 * 3;
        byte[] rest = encode.apply(Arrays.copyOfRange(PACKAGE, three, PACKAGE.length));
        AtomicBoolean whole = new AtomicBoolean();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Content-Encoding", coding);
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(encode.apply(Arrays.copyOf(PACKAGE, three)));
            exchange.getResponseBody().write(rest, 0, whole.get() ? rest.length : more);
            exchange.getResponseBody().flush();
            if (whole.get()) {
                exchange.close();
            } else if (!fallsSilent) {
                throw new IOException("hang up");
            }
        });
        server.start();
        try {
            Map<String, String> given = Map.of(
                    "tidemark.url", "http://127.0.0.1:" + server.getAddress().getPort(),
                    "tidemark.entities", "e",
                    "tidemark.timeout.ms", "2000",
                    "batch.rows", "2");
            RemoteSubscription subscription =
                    new RemoteSubscription(ConnectorSettings.of(given).newClient(), "e", "s");
            BlockingQueue<List<SourceRecord>> batches = new LinkedBlockingQueue<>();
            SourcePartition outlet = new SourcePartition(
                    subscription.partition(), batches, null, new AtomicLong(), new DroppedRecords(false));
            RunBatcher reader = new RunBatcher(run(), EntitySettings.of("e", given), outlet, SourceOffset.startOf(1));

            assertThatThrownBy(() -> reader.readPackage(subscription.openPackage(1, 1)))
                    .isInstanceOfSatisfying(
                            ServiceException.class,
                            e -> assertThat(e.isTransient()).isTrue());
            whole.set(true);
            reader.readPackage(subscription.openPackage(1, 1));

            assertThat(batches.stream().flatMap(List::stream))
                    .map(record -> record.key() + " " + record.sourceOffset().get("record")
                            + (record.sourceOffset().containsKey("last") ? " last" : ""))
                    .containsExactly(
                            "Struct{id=1} 1",
                            "Struct{id=2} 2",
                            "Struct{id=3} 3",
                            "Struct{id=4} 4",
                            "Struct{id=5} 5 last");
        } finally {
            server.stop(0);
        }
    }

    private static RemoteRun run() {
        RemoteRun.SourceColumn id = new RemoteRun.SourceColumn("id", "INT32", false, null, null, null, null);
        RemoteRun.Shape shape = new RemoteRun.Shape(List.of(id), List.of("id"), "_op", null);
        return new RemoteRun(1, "INIT", "COMPLETE", 5, 1, true, false, Instant.EPOCH, null, shape, null);
    }
}
