package dev.tidemark.connect.convert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.config.EntitySettings;
import io.debezium.transforms.ExtractNewRecordState;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;

/** Each record goes through the JSON converter, and then through Debezium's own transformation. */
class DebeziumDecoderTest {
    private static final Map<String, String> REWRITE =
            Map.of("delete.tombstone.handling.mode", "rewrite-with-tombstone", "add.fields", "op,table,source.ts_ms");
    private static final String COMMIT =
            "\"_tx\":\"77\",\"_position\":\"01\",\"_committed_at\":\"1970-01-01T00:00:02.0005Z\"";

    @Test
    void aLoadAndTheLatestChangesAreUnwrapped() {
        String row = "{\"_op\":\"U\",\"id\":1,\"v\":\"a\"}";
        assertThat(unwrapped(REWRITE, records("INIT", Map.of(), row)))
                .containsExactly(
                        "Struct{id=1} Struct{id=1,v=a,__deleted=false,__op=r,__table=orders,__source_ts_ms=1000}");

        List<SourceRecord> delta = records("DELTA", Map.of(), row, "{\"_op\":\"D\",\"id\":2}");
        assertThat(unwrapped(REWRITE, delta))
                .containsExactly(
                        "Struct{id=1} Struct{id=1,v=a,__deleted=false,__op=u,__table=orders,__source_ts_ms=1000}",
                        "Struct{id=2} Struct{id=2,__deleted=true,__op=d,__table=orders,__source_ts_ms=1000}",
                        "Struct{id=2} null");
        assertThat(unwrapped(Map.of(), delta)).containsExactly("Struct{id=1} Struct{id=1,v=a}", "Struct{id=2} null");
    }

    @Test
    void allVersionsHaveTheirOldRowsAndCommits() {
        List<SourceRecord> records = records(
                "DELTA",
                Map.of("tombstones.on.delete", "false"),
                "{\"_op\":\"U\",\"id\":1,\"v\":\"a\"," + COMMIT + ",\"_before\":null}",
                "{\"_op\":\"U\",\"id\":1,\"v\":\"b\"," + COMMIT + ",\"_before\":{\"id\":1,\"v\":\"a\"}}",
                "{\"_op\":\"D\",\"id\":1," + COMMIT + ",\"_before\":{\"id\":1,\"v\":\"b\"}}");

        assertThat(unwrapped(REWRITE, records))
                .containsExactly(
                        "Struct{id=1} Struct{id=1,v=a,__deleted=false,__op=c,__table=orders,__source_ts_ms=2000}",
                        "Struct{id=1} Struct{id=1,v=b,__deleted=false,__op=u,__table=orders,__source_ts_ms=2000}",
                        "Struct{id=1} Struct{id=1,v=b,__deleted=true,__op=d,__table=orders,__source_ts_ms=2000}");
        Struct update = (Struct) records.get(1).value();
        assertThat(update.getStruct("before")).hasToString("Struct{id=1,v=a}");
        assertThat(update.getStruct("source").get("txId")).isEqualTo(77L);
        assertThat(records.get(1).headers().lastWithName("tidemark.position").value())
                .isEqualTo("01");
    }

    private static List<SourceRecord> records(String type, Map<String, String> settings, String... lines) {
        RemoteRun.Shape shape =
                new RemoteRun.Shape(List.of(column("id", "INT32"), column("v", "TEXT")), List.of("id"), "_op", null);
        RemoteRun run =
                new RemoteRun(7, type, "COMPLETE", 1, 1, false, false, Instant.ofEpochSecond(1), null, shape, null);
        Map<String, String> all = new HashMap<>(settings);
        all.put("format", "Debezium");
        RecordDecoder decoder = RecordDecoder.of(run, EntitySettings.of("orders", all));
        return Stream.of(lines)
                .map(line -> decoder.decode(line, SourceOffset.startOf(7)))
                .flatMap(row -> Stream.concat(Stream.of(row), decoder.tombstoneAfter(row).stream()))
                .map(DebeziumDecoderTest::converted)
                .toList();
    }

    private static SourceRecord converted(RecordDecoder.Decoded row) {
        try (JsonConverter json = new JsonConverter()) {
            json.configure(Map.of(), false);
            SchemaAndValue value = json.toConnectData(
                    "t",
                    json.fromConnectData("t", row.value().schema(), row.value().value()));
            return new SourceRecord(
                    Map.of(),
                    Map.of(),
                    "t",
                    null,
                    row.key().schema(),
                    row.key().value(),
                    value.schema(),
                    value.value(),
                    null,
                    row.headers());
        }
    }

    private static List<String> unwrapped(Map<String, String> settings, List<SourceRecord> records) {
        try (ExtractNewRecordState<SourceRecord> unwrap = new ExtractNewRecordState<>()) {
            unwrap.configure(settings);
            return records.stream()
                    .map(unwrap::apply)
                    .filter(Objects::nonNull)
                    .map(record -> record.key() + " " + record.value())
                    .toList();
        }
    }

    private static RemoteRun.SourceColumn column(String name, String type) {
        return new RemoteRun.SourceColumn(name, type, false, null, null, null, null);
    }
}
