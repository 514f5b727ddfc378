package dev.tidemark.connect.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.RemoteRun.SourceColumn;
import dev.tidemark.connect.config.EntitySettings;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StructDecoderTest {
    private static final SourceColumn MONEY = new SourceColumn("v", "DECIMAL", false, 12, 2, null, null);
    private static final SourceColumn MICROS = time("TIMESTAMP_TZ", 6);
    private static final SourceColumn INTEGERS = array("INT32");

    static Stream<Arguments> exactValues() {
        return Stream.of(
                arguments(column("BOOLEAN"), "true", true),
                arguments(column("INT16"), "-32768", Short.MIN_VALUE),
                arguments(column("INT64"), "9007199254740995", 9007199254740995L),
                arguments(column("FLOAT32"), "0.1", 0.1f),
                arguments(column("FLOAT64"), "0.30000000000000004", 0.30000000000000004),
                arguments(column("FLOAT64"), "-0", -0.0),
                arguments(column("FLOAT64"), "\"-Infinity\"", Double.NEGATIVE_INFINITY),
                arguments(MONEY, "5", new BigDecimal("5.00")),
                arguments(new SourceColumn("v", "DECIMAL", false, 3, -2, null, null), "1200", new BigDecimal("12E2")),
                arguments(column("DECIMAL"), "1." + "0".repeat(2000), "1." + "0".repeat(2000)),
                arguments(column("DECIMAL"), "\"NaN\"", "NaN"),
                arguments(column("DATE"), "\"-0043-03-15\"", date("-0043-03-15T00:00:00Z")),
                arguments(time("TIME", 3), "\"10:00:00.5\"", new Date(36_000_500)),
                arguments(time("TIME", 6), "\"24:00:00\"", "24:00:00"),
                arguments(time("TIMESTAMP", 0), "\"1969-12-31T23:59:59\"", new Date(-1000)),
                arguments(MICROS, "\"2024-01-02T10:00:00.000777Z\"", "2024-01-02T10:00:00.000777Z"),
                arguments(MICROS, "\"infinity\"", "infinity"),
                arguments(column("BINARY"), "\"Af8=\"", new byte[] {1, -1}),
                arguments(INTEGERS, "[1,null]", Arrays.asList(1, null)),
                arguments(array("TEXT"), "[\"\",\"NULL\"]", List.of("", "NULL")),
                arguments(column("A_LATER_TYPE"), "\"[1,2]\"", "[1,2]"));
    }

    @ParameterizedTest
    @MethodSource("exactValues")
    void keepsEveryDigit(SourceColumn column, String json, Object expected) {
        assertThat(field(decode(column, json, List.of(), Map.of()).value())).isEqualTo(expected);
    }

    static Stream<Arguments> unfitValues() {
        return Stream.of(
                arguments(MONEY, "\"NaN\"", "NaN"),
                arguments(MONEY, "0.125", "0.125"),
                arguments(column("DATE"), "\"-infinity\"", "-infinity"),
                arguments(column("DATE"), "\"0000-00-00\"", "0000-00-00"),
                arguments(time("TIME", 0), "\"24:00:00\"", "24:00:00"),
                arguments(INTEGERS, "[[1,2],[3,null]]", "[[1,2],[3,null]]"),
                arguments(array("DECIMAL"), "[[1.10],[\"NaN\"]]", "[[1.10],[\"NaN\"]]"));
    }

    @ParameterizedTest
    @MethodSource("unfitValues")
    void refusesWhatItsTypeCannotHoldAndSendsItAsTextOnRequest(SourceColumn column, String json, String text) {
        assertThatThrownBy(() -> decode(column, json, List.of(), Map.of()))
                .isInstanceOf(DataException.class)
                .hasMessageContainingAll("'v'", "7:1:1", "entity.1st-load.text.columns")
                .hasMessageNotContaining(json)
                .hasNoCause();
        assertThat(field(decode(column, json, List.of(), Map.of("text.columns", "V"))
                        .value()))
                .isEqualTo(text);
    }

    @Test
    void cutsMicrosecondsOnRequestButSaysSoAndSparesKeys() {
        String json = "\"2024-01-02T10:00:00.001777Z\"";
        Map<String, String> millis = Map.of("time.precision", "millis");

        RecordDecoder.Decoded plain = decode(MICROS, json, List.of(), millis);
        assertThat(field(plain.value())).isEqualTo(date("2024-01-02T10:00:00.001Z"));
        assertThat(plain.headers().lastWithName("tidemark.exact.v").value()).isEqualTo("2024-01-02T10:00:00.001777Z");
        assertThat(plain.key().value()).isNull();

        assertThat(field(decode(MICROS, json, List.of("v"), millis).key())).isEqualTo("2024-01-02T10:00:00.001777Z");
    }

    @Test
    void aDateThatNamesNoDayIsNullButInAKey() {
        SourceColumn date = new SourceColumn("v", "DATE", false, null, null, null, List.of("ZERO_DATES"));

        RecordDecoder.Decoded decoded = decode(date, "\"0000-00-00\"", List.of(), Map.of());

        assertThat(field(decoded.value())).isNull();
        assertThat(decoded.headers().lastWithName("tidemark.exact.v").value()).isEqualTo("0000-00-00");
        assertThatThrownBy(() -> decode(date, "\"0000-00-00\"", List.of("v"), Map.of()))
                .isInstanceOf(DataException.class);
    }

    @Test
    void namesSchemasAsAvroDemands() {
        Schema key = decode(MONEY, "1", List.of("v"), Map.of()).key().schema();

        assertThat(key.name()).isEqualTo("tidemark._1st_load.Key");
        assertThat(key.field("v").schema().isOptional()).isFalse();
    }

    private static RecordDecoder.Decoded decode(
            SourceColumn column, String json, List<String> key, Map<String, String> settings) {
        RemoteRun.Shape shape = new RemoteRun.Shape(List.of(column), key, "_op", null);
        RemoteRun run = new RemoteRun(7, "DELTA", "COMPLETE", 1, 1, false, false, Instant.EPOCH, null, shape, null);
        RecordDecoder.Decoded decoded = RecordDecoder.of(run, EntitySettings.of("1st-load", settings))
                .decode("{\"_op\":\"U\",\"v\":" + json + "}", new SourceOffset(7, 1, 1, true, 0));
        ((Struct) decoded.value().value()).validate();
        return decoded;
    }

    private static Object field(SchemaAndValue struct) {
        return ((Struct) struct.value()).get("v");
    }

    private static SourceColumn column(String type) {
        return new SourceColumn("v", type, false, null, null, null, null);
    }

    private static SourceColumn array(String type) {
        return new SourceColumn("v", type, true, null, null, null, null);
    }

    private static SourceColumn time(String type, int fractionDigits) {
        return new SourceColumn("v", type, false, null, null, fractionDigits, null);
    }

    private static Date date(String instant) {
        return Date.from(Instant.parse(instant));
    }
}
