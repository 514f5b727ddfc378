package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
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

    private Service service;
    private Kafka kafka;
    private long rows;

    @Override
    public String description() {
        return "the Kafka connector, exactly once, against a plain producer of the same JSON";
    }

    @Override
    public void run(Lab lab) throws Exception {
        rows = lab.rows();
        service = lab.service(lab.orders(rows));
        service.entity("orders", "orders", Deltas.TRIGGER);
        kafka = new Kafka(lab, service);
        Path json = lab.folder("rows").resolve("orders.ndjson");
        String delta = service.api("/subscriptions/orders/file/delta");
        Command.run("curl", "--disable", "--noproxy", "*", "-fsS", "-X", "POST", "-o", json.toString(), delta);
        lab.race(
                "Into Kafka",
                Contender.of("Plain producer, from a file", rows, round -> produce(json))
                        .in(ProcessHandle.current()),
                connector("json", AS_STRINGS),
                connector("struct", ""));
    }

    private Contender connector(String format, String converters) {
        return Contender.of(
                        "Connector, `format=" + format + "`",
                        rows,
                        round -> connect(format + round, format, converters))
                .after(round -> extract(format + round))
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

    private void extract(String subscriber) throws Exception {
        service.put("/subscriptions/orders/" + subscriber, "{}");
        service.post("/subscriptions/orders/" + subscriber + "/runs", "{}");
    }

    /** From creating the connector until it has confirmed the initial load. */
    private void connect(String name, String format, String converters) throws Exception {
        String subscription = "/subscriptions/orders/" + name;
        service.send("PUT", kafka.connectors() + name + "/config", """
                {"connector.class":"dev.tidemark.connect.TidemarkSourceConnector", "format":"%s", %s
                 "tidemark.url":"%s", "tidemark.entities":"orders", "topic.prefix":"%s.", "poll.interval.ms":"3600000",
                 "exactly.once.support":"required", "producer.override.batch.size":"%d"}
                """.formatted(
                        format, converters, service.origin(), name, BATCH_BYTES));
        for (int look = 1; !isLoadConfirmed(subscription); look++) {
            Thread.sleep(200);
            if (look % 50 == 0) {
                String status = service.send("GET", kafka.connectors() + name + "/status", null);
                if (status.contains("FAILED")) {
                    throw new IllegalStateException(status);
                }
            }
        }
        requireAllRows(name + ".orders");
        service.send("DELETE", kafka.connectors() + name, null);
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
        Map<String, Object> settings = Map.of("bootstrap.servers", kafka.broker());
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            TopicPartition partition = new TopicPartition(topic, 0);
            long end = consumer.endOffsets(List.of(partition)).get(partition);
            if (end < rows || end > rows + rows / 100) {
                throw new IllegalStateException(topic + " ends at " + end + ", with " + rows + " rows sent");
            }
        }
    }
}
