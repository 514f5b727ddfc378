package dev.tidemark.connect;

import dev.tidemark.support.ServiceProcess;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.util.FileSystemUtils;

/** The one Kafka broker of a test JVM, started on first use. */
final class TestBroker {
    static final int PARTITIONS = 2;

    private static final String ADDRESS = start();

    private TestBroker() {}

    static String address() {
        return ADDRESS;
    }

    private static String start() {
        LoggingSystem logging = LoggingSystem.get(TestBroker.class.getClassLoader());
        Stream.of("kafka", "org.apache.kafka", "state.change", "org.eclipse.jetty", "org.glassfish")
                .forEach(logger -> logging.setLogLevel(logger, LogLevel.ERROR));
        String broker = "127.0.0.1:" + ServiceProcess.freePort();
        String controller = "127.0.0.1:" + ServiceProcess.freePort();
        try {
            Path data = Files.createTempDirectory("tidemark-kafka");
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                    .setNodeId(1)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setControllerListenerName("CONTROLLER")
                    .addDirectory(data.toString())
                    .setMetadataLogDirectory(data.toString())
                    .run();
            KafkaRaftServer server = new KafkaRaftServer(configuration(broker, controller, data), Time.SYSTEM);
            server.startup();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                server.shutdown();
                FileSystemUtils.deleteRecursively(data.toFile());
            }));
            return broker;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static KafkaConfig configuration(String broker, String controller, Path data) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", 1);
        settings.put("listeners", "PLAINTEXT://" + broker + ",CONTROLLER://" + controller);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("controlled.shutdown.enable", false);
        settings.put("log.dirs", data.toString());
        settings.put("log.cleaner.dedupe.buffer.size", 2L << 20);
        settings.put("num.partitions", PARTITIONS);
        settings.put("offsets.topic.num.partitions", 1);
        settings.put("offsets.topic.replication.factor", (short) 1);
        settings.put("transaction.state.log.num.partitions", 1);
        settings.put("transaction.state.log.replication.factor", (short) 1);
        settings.put("transaction.state.log.min.isr", 1);
        settings.put("group.initial.rebalance.delay.ms", 0);
        settings.put("group.min.session.timeout.ms", 1000);
        return new KafkaConfig(settings);
    }
}
