package dev.tidemark.sink.iceberg.lake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.io.FileIO;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

/** A bucket whose answers break off. The HTTP client takes that for their end. */
class BucketFileIOTest {
    private static final byte[] OBJECT = {1, 2, 3, 4, 5, 6, 7, 8};
    private static final int MOST_REQUESTS = 30;

    private final AtomicInteger requests = new AtomicInteger();
    private volatile int answersToCut;
    private HttpServer server;
    private FileIO io;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.createContext("/", this::answer);
        server.start();
        Map<String, String> settings = Map.of(
                "lake.kind", "ICEBERG",
                "lake.url", "s3://bucket/lake",
                "lake.endpoint", "http://127.0.0.1:" + server.getAddress().getPort(),
                "lake.region", "us-east-1",
                "lake.username", "key",
                "lake.password", "secret");
        io = S3Storage.open(new Binder(new MapConfigurationPropertySource(settings))
                .bind("lake", ConnectionSettings.class)
                .get());
    }

    @AfterEach
    void stop() {
        io.close();
        server.stop(0);
    }

    @Test
    void anAnswerThatBreaksOffIsAskedForAgain() throws IOException {
        answersToCut = 1;

        assertThat(read()).isEqualTo(OBJECT);
    }

    @Test
    void ifAllBreakOffTheBucketIsUnavailable() {
        answersToCut = Integer.MAX_VALUE;

        assertUnavailable(this::read);
    }

    @Test
    void theCatalogReportsThatAtOnce() {
        answersToCut = Integer.MAX_VALUE;
        BaseMetastoreTableOperations table = new BaseMetastoreTableOperations() {
            @Override
            protected String tableName() {
                return "shop.orders";
            }

            @Override
            public FileIO io() {
                return new CatalogFileIO(io);
            }

            @Override
            protected void doRefresh() {
                refreshFromMetadataLocation("s3://bucket/lake/00001-a.metadata.json");
            }
        };

        assertUnavailable(table::refresh);
    }

    private static void assertUnavailable(ThrowingCallable work) {
        assertThatThrownBy(work)
                .isInstanceOfSatisfying(
                        RuntimeException.class,
                        failure -> assertThat(
                                        LakeErrors.translate("lake", failure).code())
                                .isEqualTo(ProblemCode.TARGET_UNAVAILABLE));
    }

    private byte[] read() throws IOException {
        try (InputStream in = io.newInputFile("s3://bucket/lake/file").newStream()) {
            return in.readAllBytes();
        }
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            // A refusal ends a client that would ask for ever.
            if (requests.incrementAndGet() > MOST_REQUESTS) {
                exchange.sendResponseHeaders(403, -1);
                return;
            }
            exchange.getResponseHeaders().add("Content-Range", "bytes 0-7/8");
            exchange.sendResponseHeaders(206, OBJECT.length);
            exchange.getResponseBody().write(OBJECT, 0, requests.get() <= answersToCut ? 4 : OBJECT.length);
            exchange.getResponseBody().flush();
        }
    }
}
