package dev.tidemark.benchmark;

import java.io.File;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;

/** A broker, and an exactly-once Connect worker with the built plugin and Debezium's, each in a JVM of 512 MB. */
final class Kafka {
    private static final Path ARCHIVE = Path.of("target", "tidemark-connect-0.1.0.zip");
    private static final String FROM_THE_BENCHMARK =
            ".*(slf4j-simple|debezium-connector-postgres|debezium-storage-api|debezium-kafka-adapters|protobuf|sketches).*";

    private final Lab lab;
    private final Path folder;
    private final String classPath;
    private final int brokerPort = Lab.freePort();
    private final String workerOrigin = "http://127.0.0.1:" + Lab.freePort();
    private final Process worker;

    /** @param client any service, whose HTTP client asks whether the worker is ready */
    Kafka(Lab lab, Service client) throws Exception {
        this.lab = lab;
        folder = lab.folder("kafka");
        classPath = classPathOfTheTests();
        startBroker();
        worker = startWorker(client);
    }

    String broker() {
        return "127.0.0.1:" + brokerPort;
    }

    String connectors() {
        return workerOrigin + "/connectors/";
    }

    ProcessHandle worker() {
        return worker.toHandle();
    }

    /** So that Kafka has the tests' version. Logback stays out, since without settings it logs everything. */
    private String classPathOfTheTests() throws Exception {
        Path list = folder.resolve("classpath");
        Command.run("./mvnw", "-B", "-q", "-Dquick", "dependency:build-classpath", "-Dmdep.outputFile=" + list);
        return Stream.concat(
                        jars(Files.readString(list)).filter(jar -> !jar.matches(".*(logback|springframework).*")),
                        jars(System.getProperty("java.class.path")).filter(jar -> jar.matches(FROM_THE_BENCHMARK)))
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static Stream<String> jars(String classPath) {
        return Stream.of(classPath.strip().split(File.pathSeparator));
    }

    private void startBroker() throws Exception {
        Path settings = Files.writeString(
                folder.resolve("broker.properties"), """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%s,CONTROLLER://127.0.0.1:%d
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%2$d
                log.dirs=%s
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                transaction.state.log.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                group.initial.rebalance.delay.ms=0
                """.formatted(broker(), Lab.freePort(), folder.resolve("data")));
        Command.run(java("kafka.tools.StorageTool", "format", "-t", "" + Uuid.randomUuid(), "-c", "" + settings));
        serve("kafka.Kafka", settings, () -> {
            new Socket("127.0.0.1", brokerPort).close();
            return null;
        });
    }

    private Process startWorker(Service client) throws Exception {
        Path plugins = Files.createDirectory(folder.resolve("plugins"));
        String jar = Path.of(Command.java()).resolveSibling("jar").toString();
        Command.run(Command.of(List.of(jar, "xf", ARCHIVE.toAbsolutePath().toString()))
                .directory(plugins.toFile()));
        Path settings =
                Files.writeString(folder.resolve("worker.properties"), """
                bootstrap.servers=%s
                listeners=%s
                plugin.path=%s
                plugin.discovery=service_load
                group.id=connect
                exactly.once.source.support=enabled
                key.converter=org.apache.kafka.connect.json.JsonConverter
                key.converter.schemas.enable=false
                value.converter=org.apache.kafka.connect.json.JsonConverter
                value.converter.schemas.enable=false
                value.converter.decimal.format=NUMERIC
                config.storage.topic=connect-config
                config.storage.replication.factor=1
                offset.storage.topic=connect-offsets
                offset.storage.replication.factor=1
                offset.storage.partitions=1
                status.storage.topic=connect-status
                status.storage.replication.factor=1
                """.formatted(broker(), workerOrigin, plugins));
        return serve(
                "org.apache.kafka.connect.cli.ConnectDistributed",
                settings,
                () -> client.send("GET", workerOrigin + "/health", null));
    }

    private Process serve(String mainClass, Path settings, Callable<?> probe) throws Exception {
        Process process =
                Command.serve(java(mainClass, settings.toString()), folder.resolve(mainClass + ".log"), probe);
        lab.closeLater(() -> Command.stop(process));
        return process;
    }

    /** With the collector that Kafka's scripts choose. */
    private ProcessBuilder java(String... program) {
        List<String> words = new ArrayList<>(List.of(Command.java(), "-Xmx512m", "-XX:+UseG1GC", "-cp", classPath));
        words.addAll(List.of("-XX:+ExitOnOutOfMemoryError", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        words.addAll(List.of(program));
        return Command.of(words);
    }
}
