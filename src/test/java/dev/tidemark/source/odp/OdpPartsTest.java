package dev.tidemark.source.odp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.problem.Problem;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.source.Filter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.olingo.odata2.api.edm.EdmLiteralKind;
import org.apache.olingo.odata2.api.edm.EdmSimpleTypeKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.unit.DataSize;

class OdpPartsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TEXT         | 000123                   | "000123"
            INT64        | -9223372036854775808     | -9223372036854775808
            INT32        | 5-                       | -5
            DECIMAL      | 20141231230000.0000000   | 20141231230000.0000000
            DECIMAL      | ' 012.50-'               | -12.50
            DECIMAL      | ''                       | null
            FLOAT64      | 3.0000000000000004E-01   | 0.30000000000000004
            FLOAT64      | -INF                     | "-Infinity"
            DATE         | /Date(-12219724800000)/  | "1582-10-10"
            DATE         | /Date(253402214400000)/  | "9999-12-31"
            DATE         | 00000000                 | null
            TIMESTAMP    | /Date(-1)/               | "1969-12-31T23:59:59.999"
            TIMESTAMP    | 20141231230000.1234567   | "2014-12-31T23:00:00.1234567"
            TIMESTAMP_TZ | /Date(-60000-0330)/      | "1970-01-01T05:29:00Z"
            TIMESTAMP_TZ | 2024-07-30T02:00:00+02:00| "2024-07-30T00:00:00Z"
            TIME         | PT00H00M00S              | "00:00:00"
            TIME         | PT24H00M00S              | "24:00:00"
            BINARY       | AP8                      | "AP8="
            """)
    void spellsSapValues(ColumnType type, String sent, String json) {
        assertThat(spell(type, sent)).isEqualTo(json);
    }

    @ParameterizedTest
    @CsvSource({"DECIMAL, 1E999999999", "INT32, 4711x", "DATE, /Date(4711x)/", "TIME, PT47H11M", "BOOLEAN, 4711"})
    void refusesAnUnreadableValueWithoutQuotingIt(ColumnType type, String sent) {
        assertThatThrownBy(() -> spell(type, sent))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("'FIELD'")
                .hasMessageNotContaining(sent);
    }

    @Test
    void readsAnOffsetAsOlingoDoes() throws Exception {
        String sent = "/Date(1722297600000+0060)/";
        Calendar olingo = EdmSimpleTypeKind.DateTimeOffset.getEdmSimpleTypeInstance()
                .valueOfString(sent, EdmLiteralKind.JSON, null, Calendar.class);

        assertThat(spell(ColumnType.TIMESTAMP_TZ, sent)).isEqualTo("\"" + olingo.toInstant() + "\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            TEXT      | nörth          | LIKE     | n_r%           | true
            TEXT      | a%b            | LIKE     | %\\%_          | true
            TEXT      | aab            | LIKE     | %\\%_          | false
            TEXT      | abcabd         | LIKE     | %ab_%d         | true
            TEXT      | 10             | LT       | 9              | true
            DECIMAL   | 10             | LT       | 9              | false
            DECIMAL   | 10.00          | IN       | 1,10           | true
            DECIMAL   | ''             | NOT_IN   | 1,10           | false
            DECIMAL   | ''             | IS_NULL  | ''             | true
            FLOAT64   | INF            | GT       | 1e308          | true
            DATE      | /Date(0)/      | BETWEEN  | 19700101,1970-01-02 | true
            TIMESTAMP | /Date(1)/      | GT       | 1970-01-01 00:00:00 | true
            TIME      | PT11H10M59S    | GE       | 111100         | false
            BOOLEAN   | true           | NE       | X              | false
            """)
    void filtersByType(ColumnType type, String sent, Filter.Op op, String values, boolean matches) {
        Column column = Column.of("FIELD", type, "Edm");
        EntitySet set = new EntitySet("S", "Set", List.of(column), List.of(), Map.of(), null);
        JsonRow row = new JsonRow(1);
        row.set(0, column, sent);

        assertThat(LocalFilter.matching(set, List.of(Filter.of("FIELD", op, List.of(values.split(",")))))
                        .test(row))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource({
        "https://ERP.example.com:44300/, https://erp.example.com:44300",
        "https://erp.example.com/proxy/sap/opu/odata/sap/Z_SRV/?sap-client=100, https://erp.example.com/proxy"
    })
    void findsTheRootInAUrlAsTyped(String typed, String root) {
        assertThat(GatewayAddress.of("erp", StandInGateway.settings(typed, "")))
                .isEqualTo(new GatewayAddress(root, "001"));
    }

    @Test
    void findsATokenInEitherKindOfLink() {
        assertThat(QueryOptions.ofLink("DeltaLinksOfX('D1_2')/ChangesAfter").token())
                .contains(new DeltaToken("D1_2", "!deltatoken"));
        assertThat(QueryOptions.ofLink("X?&%21deltatoken=%27D1_2%27&x=100%").token())
                .contains(new DeltaToken("D1_2", "!deltatoken"));
    }

    @Test
    void sortsMoreThanFitsInMemoryAndKeepsTheOrderOfArrival() {
        Random random = new Random(3);
        List<List<Integer>> expected = new ArrayList<>();
        List<List<Integer>> sorted = new ArrayList<>();
        try (ExternalSort stage = new ExternalSort(DataSize.ofMegabytes(100))) {
            for (int arrival = 0; arrival < 4000; arrival++) {
                int key = random.nextInt(100);
                stage.add(new byte[] {(byte) key}, body(arrival));
                expected.add(List.of(key, arrival));
            }
            stage.sorted()
                    .forEachRemaining(record -> sorted.add(List.of(
                            (int) record.key()[0],
                            ByteBuffer.wrap(record.body()).getInt())));
        }

        expected.sort(Comparator.comparing(record -> record.get(0)));
        assertThat(sorted).isEqualTo(expected);
    }

    @Test
    void theStageHasACeiling() {
        try (ExternalSort stage = new ExternalSort(DataSize.ofMegabytes(1))) {
            assertThatThrownBy(() -> IntStream.range(0, 4000).forEach(i -> stage.add(new byte[1], body(i))))
                    .hasMessageContaining("tidemark.odp.max-stage-size");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void stagedRowsAreEncryptedInAFileWithNoName() throws IOException {
        byte[] plain = "a salary ".repeat(100).getBytes(StandardCharsets.UTF_8);
        try (ScratchFile file = new ScratchFile();
                Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
            file.output().write(plain);
            Path open = descriptors
                    .filter(OdpPartsTest::isNamelessStage)
                    .findFirst()
                    .orElseThrow();

            assertThat(Files.readString(open, StandardCharsets.ISO_8859_1))
                    .hasSize(plain.length)
                    .doesNotContain("salary");
            assertThat(file.inputFrom(20).readNBytes(6)).asString().isEqualTo("salary");
        }
    }

    private static boolean isNamelessStage(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString().matches(".*tidemark-odp.*\\(deleted\\)");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private static JsonBuffer body(int number) {
        JsonBuffer body = new JsonBuffer(0);
        body.put(ByteBuffer.allocate(10_001).putInt(number).array());
        return body;
    }

    private static String spell(ColumnType type, String sent) {
        JsonBuffer json = new JsonBuffer(16);
        SapValues.write(Column.of("FIELD", type, "Edm"), sent, json);
        return new String(json.array(), 0, json.size(), StandardCharsets.UTF_8);
    }
}
