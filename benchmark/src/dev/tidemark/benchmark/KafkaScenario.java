package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

final class KafkaScenario implements Scenario {
    /** For both producers. Kafka's default of 16 kB suits no bulk load. */
    private static final int BATCH_BYTES = 262_144;

    private static final String AS_STRINGS = """
            "key.converter":"StringConverter", "value.converter":"StringConverter",""";

    private static final Pattern ID = Pattern.compile("\"id\":\\d+");

    private Database source;
    private Service service;
    private Kafka kafka;
    private long rows;

    @Override
    public String description() {
        return "the Kafka connector, exactly once, against a plain producer of the same JSON and Debezium's connector";
    }

    @Override
    public void run(Lab lab) throws Exception {
        rows = lab.rows();
        source = lab.orders(rows);
        service = lab.service(source);
        service.entity("orders", "orders", Deltas.TRIGGER);
        kafka = new Kafka(lab, service);
        Path json = lab.folder("rows").resolve("orders.ndjson");
        String delta = service.api("/subscriptions/orders/file/delta");
        Command.run("curl", "--disable", "--noproxy", "*", "-fsS", "-X", "POST", "-o", json.toString(), delta);
        Contender asJson = connector("json", AS_STRINGS);
        Contender asStruct = connector("struct", "");
        Contender debezium = Contender.of("Debezium's connector", rows, round -> snapshot("debezium" + round))
                .in(kafka.worker())
                .everyThirdRound();
        Results results = lab.race(
                "Into Kafka",
                Contender.of("Plain producer, from a file", rows, round -> produce(json))
                        .in(ProcessHandle.current()),
                asJson,
                asStruct,
                debezium);
        results.printSpeed(asJson, debezium);
        results.printSpeed(asStruct, debezium);
        System.out.println();
    }

    private Contender connector(String format, String converters) {
        return Contender.of(
                        "Connector, `format=" + format + "`",
                        rows,
                        round -> connect(format + round, format, converters))
                .after(round -> service.put("/subscriptions/orders/" + format + round, "{}"))
                .in(kafka.worker());
    }

    private void produce(Path json) throws Exception {
        String topic = "plain-" + UUID.randomUUID();
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.broker(), "batch.size", BATCH_BYTES);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
                BufferedReader lines = Files.newBufferedReader(json)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                Matcher id = ID.matcher(line);
                producer.send(new ProducerRecord<>(topic, id.find() ? "{" + id.group() + "}" : null, line));
            }
        }
        requireAllRows(topic);
    }

    /** From creating the connector, which has the service read the source, until it has confirmed the initial load. */
    private void connect(String name, String format, String converters) throws Exception {
        String subscription = "/subscriptions/orders/" + name;
        service.send("PUT", kafka.connectors() + name + "/config", """
                {"connector.class":"dev.tidemark.connect.TidemarkSourceConnector", "format":"%s", %s
                 "tidemark.url":"%s", "tidemark.entities":"orders", "topic.prefix":"%s.", "poll.interval.ms":"3600000",
                 "exactly.once.support":"required", "producer.override.batch.size":"%d"}
                """.formatted(
                        format, converters, service.origin(), name, BATCH_BYTES));
        await(name, () -> isLoadConfirmed(subscription));
        requireAllRows(name + ".orders");
    }

    /** From creating Debezium's connector until its snapshot is committed to the topic. */
    private void snapshot(String name) throws Exception {
        Properties config = Debezium.config(source.url(), "initial_only");
        config.putAll(Map.of(
                "name",
                name,
                "topic.prefix",
                name,
                "exactly.once.support",
                "required",
                "producer.override.batch.size",
                Integer.toString(BATCH_BYTES)));
        service.send("PUT", kafka.connectors() + name + "/config", new ObjectMapper().writeValueAsString(config));
        String topic = name + ".public.orders";
        try (var consumer = consumer()) {
            await(name, () -> consumer.listTopics().containsKey(topic) && end(consumer, topic) >= rows);
        }
        requireAllRows(topic);
    }

    /** Deletes the connector when it is done. */
    private void await(String connector, Callable<Boolean> done) throws Exception {
        for (int look = 1; !done.call(); look++) {
            Thread.sleep(200);
            if (look % 50 == 0) {
                String status = service.send("GET", kafka.connectors() + connector + "/status", null);
                if (status.contains("FAILED")) {
                    throw new IllegalStateException(status);
                }
            }
        }
        service.send("DELETE", kafka.connectors() + connector, null);
    }

    private boolean isLoadConfirmed(String subscription) throws Exception {
        for (JsonNode run : service.get(subscription + "/runs").path("items")) {
            if (run.path("rows").asLong() == rows && run.hasNonNull("confirmedAt")) {
                return true;
            }
        }
        return false;
    }

    /** The marker of each transaction takes an offset too. */
    private void requireAllRows(String topic) {
        try (var consumer = consumer()) {
            long end = end(consumer, topic);
            if (end < rows || end > rows + rows / 100) {
                throw new IllegalStateException(topic + " ends at " + end + ", with " + rows + " rows sent");
            }
        }
    }

    private KafkaConsumer<String, String> consumer() {
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.broker(), "isolation.level", "read_committed");
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    private static long end(KafkaConsumer<String, String> consumer, String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        return consumer.endOffsets(List.of(partition)).get(partition);
    }
}
