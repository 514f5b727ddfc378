package dev.tidemark.connect;

import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Response;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What a consumer has seen of a topic since its beginning. */
final class Topic implements AutoCloseable {

    /** With the JSON converter's envelope of schema and payload. */
    record Message(ConsumerRecord<String, String> raw) {
        JsonNode key() {
            return Response.parse(raw.key()).get("payload");
        }

        @Nullable
        JsonNode value() {
            return raw.value() == null ? null : Response.parse(raw.value()).get("payload");
        }

        @Nullable
        String header(String name) {
            Header header = raw.headers().lastHeader("tidemark." + name);
            return header == null ? null : new String(header.value(), StandardCharsets.UTF_8);
        }

        String offset() {
            return header("offset");
        }

        long id() {
            return key().get("id").asLong();
        }
    }

    private final KafkaConsumer<String, String> consumer;
    private final List<Message> seen = new ArrayList<>();

    private Topic(String name, String isolation) {
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        TestBroker.address(),
                        "isolation.level",
                        isolation,
                        "auto.offset.reset",
                        "earliest",
                        "fetch.max.wait.ms",
                        100),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(IntStream.range(0, TestBroker.PARTITIONS)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList());
    }

    static Topic committed(String name) {
        return new Topic(name, "read_committed");
    }

    static Topic uncommitted(String name) {
        return new Topic(name, "read_uncommitted");
    }

    /** Waits for at least so many messages, and gives all that there are. */
    List<Message> awaitCount(int count) {
        return awaitUntil(messages -> messages.size() >= count);
    }

    List<Message> awaitUntil(Predicate<List<Message>> condition) {
        return await().pollInSameThread().atMost(ConnectWorker.PATIENCE).until(this::all, condition);
    }

    List<Message> all() {
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
        while (ends.keySet().stream().anyMatch(partition -> consumer.position(partition) < ends.get(partition))) {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> seen.add(new Message(record)));
        }
        return List.copyOf(seen);
    }

    @Override
    public void close() {
        consumer.close();
    }
}
