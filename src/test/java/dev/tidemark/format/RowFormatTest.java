package dev.tidemark.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowSchema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFormatTest {
    private static final Column ID = Column.of("id", ColumnType.INT32, "integer");
    private static final Column NOTE = Column.of("note", ColumnType.TEXT, "text");

    @Test
    void csvTellsNullFromEmptyAndFindsFieldsByName() throws IOException {
        RowSchema schema = new RowSchema("postgresql", List.of(NOTE, ID), List.of("id"), "/1DH/OPERATION", "a,t");

        byte[] csv = convert(RowFormat.CSV, schema, """
                {"/1DH/OPERATION":"U","note":"","id":1,"a,t":"2006-08-04T11:30:00Z"}
                {"/1DH/OPERATION":"U","a,t":null,"id":2,"note":"say \\"hi\\"\\n\\u0001\\ud83d\\ude9a"}
                {"/1DH/OPERATION":"D","id":3}
                """);

        assertThat(csv).asString(StandardCharsets.UTF_8).isEqualTo("""
                /1DH/OPERATION,note,id,"a,t"\r
                U,"",1,2006-08-04T11:30:00Z\r
                U,"say ""hi""
                \1🚚",2,\r
                D,,3,\r
                """);
    }

    @Test
    void excelMakesFormulasTextButLeavesNumbers() throws IOException {
        RowSchema schema = schema("postgresql", Column.of("=sum", ColumnType.TEXT, "text"));
        String lines = Stream.of("=1+1", "+1", "-1", "@a", "\\t1", " =1", "a=1")
                .map(text -> "{\"_op\":\"U\",\"id\":-1,\"=sum\":\"" + text + "\"}\n")
                .collect(Collectors.joining());

        assertThat(new String(convert(RowFormat.EXCEL, schema, lines), StandardCharsets.UTF_8).lines())
                .containsExactly(
                        "\uFEFF_op,id,\"'=sum\"",
                        "U,-1,\"'=1+1\"",
                        "U,-1,\"'+1\"",
                        "U,-1,\"'-1\"",
                        "U,-1,\"'@a\"",
                        "U,-1,\"'\t1\"",
                        "U,-1,\"' =1\"",
                        "U,-1,a=1");
    }

    @Test
    void aRunWithNoRowsStillHasItsColumns() throws Exception {
        assertThat(convert(RowFormat.CSV, schema("odp", NOTE), "")).asString().isEqualTo("_op,id,note\r\n");
        assertThat(DuckDb.columns(convert(RowFormat.PARQUET, schema("odp", NOTE), "")))
                .containsExactly("_op VARCHAR", "id INTEGER", "note VARCHAR");
    }

    @ParameterizedTest
    @CsvSource({
        "DATE, 0000-00-00",
        "DATE, 2024-02-00",
        "TIMESTAMP, 0000-00-00T00:00:00",
        "TIMESTAMP, 2024-01-01T00:00:00.0000001",
        "TIMESTAMP_TZ, +294276-12-31T23:59:59Z",
        "TIME, 838:59:59",
        "TIME, 25:00:00",
        "TIME, -01:00:00"
    })
    void aValueThatParquetCannotHoldIsKeptBesideItsRow(ColumnType type, String value) throws Exception {
        RowSchema schema = schema("mysql", Column.of("_UNFIT", type, "any"));
        String line = "{\"_op\":\"U\",\"id\":1,\"_UNFIT\":\"" + value + "\"}\n";

        assertThat(DuckDb.query(convert(RowFormat.PARQUET, schema, line), "SELECT _UNFIT, _unfit_ FROM t"))
                .containsExactly("null|{\"_UNFIT\":\"" + value + "\"}");
        assertThat(convert(RowFormat.CSV, schema, line)).asString().endsWith("U,1," + value + "\r\n");
    }

    @Test
    void anUnfitValueMayComeInALaterRowGroup() throws Exception {
        RowSchema schema =
                schema("postgresql", NOTE, new Column("n", ColumnType.DECIMAL, false, "numeric", 5, 2, true));
        String large = "{\"_op\":\"U\",\"id\":1,\"note\":\"" + "x".repeat(17_000_000) + "\",\"n\":1.5}\n";

        byte[] parquet = convert(RowFormat.PARQUET, schema, large + "{\"_op\":\"U\",\"id\":2,\"n\":\"NaN\"}\n");

        assertThat(DuckDb.query(parquet, "SELECT id, length(note), n, _unfit FROM t"))
                .containsExactly("1|17000000|1.50|null", "2|null|null|{\"n\":\"NaN\"}");
    }

    /** The library logs a warning for each file that uses a wider one. */
    @ParameterizedTest
    @CsvSource({"9, INT32", "10, INT64", "18, INT64", "19, FIXED_LEN_BYTE_ARRAY", "38, FIXED_LEN_BYTE_ARRAY"})
    void aDecimalTakesTheNarrowestTypeThatHoldsIt(int digits, String physical) throws Exception {
        Column column = new Column("n", ColumnType.DECIMAL, false, "numeric", digits, 2, true);
        String least = "-" + "9".repeat(digits - 2) + ".99";

        byte[] parquet = convert(
                RowFormat.PARQUET, schema("postgresql", column), "{\"_op\":\"U\",\"id\":1,\"n\":" + least + "}\n");

        assertThat(new ParquetColumn(column).type().asPrimitiveType().getPrimitiveTypeName())
                .hasToString(physical);
        assertThat(DuckDb.query(parquet, "SELECT n FROM t")).containsExactly(least);
    }

    /** The note repeats at first, so its dictionary serves some pages and not the rest. */
    @Test
    void valuesAndStatisticsHoldAcrossPagesAndAFullDictionary() throws Exception {
        RowSchema schema = schema(
                "postgresql",
                NOTE,
                Column.of("odd", ColumnType.BOOLEAN, "boolean"),
                new Column("n", ColumnType.DECIMAL, false, "numeric", 30, 1, true),
                new Column("list", ColumnType.INT16, true, "smallint[]", null, null, true));
        String lines = IntStream.range(0, 70_000)
                .mapToObj(id -> "{\"_op\":\"U\",\"id\":" + id + ",\"note\":\"n\\t" + (id < 45_000 ? id % 300 : id)
                        + "\",\"odd\":" + (id % 7 == 0 ? null : id % 2 == 1) + ",\"n\":" + (id % 9 - 4)
                        + ".5,\"list\":[1,null,"
                        + (id == 50_000 ? id : id % 5) + "]}\n")
                .collect(Collectors.joining());

        byte[] parquet = convert(RowFormat.PARQUET, schema, lines);

        assertThat(DuckDb.query(parquet, """
                SELECT count(DISTINCT id), max(_unfit), count(*) FILTER (
                    note = 'n' || chr(9) || if(id < 45000, id % 300, id)
                    AND odd IS NOT DISTINCT FROM if(id % 7 = 0, NULL, id % 2 = 1) AND n = ((id % 9 - 4) || '.5')::decimal
                    AND list IS NOT DISTINCT FROM if(id = 50000, NULL, [1, NULL, id % 5]))
                FROM t
                """)).containsExactly("70000|{\"list\":[1,null,50000]}|70000");
        assertThat(DuckDb.query(parquet, """
                SELECT path_in_schema, stats_min_value, stats_max_value, stats_null_count, encodings LIKE '%DICTIONARY%'
                FROM chunks WHERE column_id BETWEEN 1 AND 4
                """))
                .containsExactly(
                        "id|0|69999|0|false",
                        "note|null|null|null|true",
                        "odd|false|true|10000|false",
                        "n|-4.5|4.5|0|true");
    }

    @Test
    void aPageMayHoldOnlyNulls() throws Exception {
        RowSchema schema = schema("postgresql", NOTE, Column.of("late", ColumnType.TEXT, "text"));
        String lines = IntStream.range(0, 60_000)
                .mapToObj(id -> "{\"_op\":\"U\",\"id\":" + id
                        + (id / 20_000 == 1 ? ",\"late\":\"b\"}\n" : ",\"note\":\"a\"}\n"))
                .collect(Collectors.joining());

        assertThat(DuckDb.query(
                        convert(RowFormat.PARQUET, schema, lines),
                        "SELECT id // 20000, note, late, count(*) FROM t GROUP BY ALL ORDER BY 1"))
                .containsExactly("0|a|null|20000", "1|null|b|20000", "2|a|null|20000");
    }

    @Test
    void anUnfinishedParquetFileHasNoFooter() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        byte[] line = "{\"_op\":\"D\",\"id\":1}\n".getBytes(StandardCharsets.UTF_8);
        try (RowWriter writer = RowFormat.PARQUET.open(schema("odp"), out)) {
            writer.write(line, 0, line.length);
        }

        assertThat(out.size()).isZero();
    }

    @Test
    void largeAndWideRowsNeedLittleHeapAndGiveTheSameBytesInAnotherJvm() throws Exception {
        Process other = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx128m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        RowFormatTest.class.getName())
                .redirectErrorStream(true)
                .start();
        String here = digestOfLargeRows();

        assertThat(other.getInputStream()).asString(StandardCharsets.UTF_8).contains(here);
    }

    public static void main(String[] arguments) throws Exception {
        fillWideParquetFilesSideBySide();
        System.out.println(digestOfLargeRows());
    }

    private static void fillWideParquetFilesSideBySide() throws IOException {
        RowSchema schema = schema(
                "postgresql",
                IntStream.range(0, 300)
                        .mapToObj(n -> Column.of("c" + n, ColumnType.TEXT, "text"))
                        .toArray(Column[]::new));
        List<RowWriter> writers = Stream.generate(() -> RowFormat.PARQUET.open(schema, OutputStream.nullOutputStream()))
                .limit(6)
                .toList();
        for (int id = 0; id < 1200; id++) {
            StringBuilder json = new StringBuilder("{\"_op\":\"U\",\"id\":" + id);
            for (int n = 0; n < 300; n++) {
                json.append(",\"c").append(n).append("\":\"").append(id).append('"');
            }
            byte[] line = json.append("}\n").toString().getBytes(StandardCharsets.UTF_8);
            for (RowWriter writer : writers) {
                writer.write(line, 0, line.length);
            }
        }
        writers.forEach(RowWriter::close);
    }

    private static String digestOfLargeRows() throws Exception {
        MessageDigest digest = MessageDigest.getInstance("MD5");
        byte[] random = new byte[3_750_000];
        new Random(1).nextBytes(random);
        byte[] large = line(0, Base64.getEncoder().encodeToString(random));
        for (RowFormat format : List.of(RowFormat.CSV, RowFormat.PARQUET)) {
            OutputStream out = new DigestOutputStream(OutputStream.nullOutputStream(), digest);
            try (RowWriter writer = format.open(schema("postgresql", NOTE), out)) {
                for (int id = 0; id < 5030; id++) {
                    byte[] line = id < 5000 ? line(id, "tiny") : large;
                    writer.write(line, 0, line.length);
                }
                writer.finish();
            }
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    private static byte[] line(int id, String note) {
        return ("{\"_op\":\"U\",\"id\":" + id + ",\"note\":\"" + note + "\"}\n").getBytes(StandardCharsets.UTF_8);
    }

    private static RowSchema schema(String vendor, Column... more) {
        return new RowSchema(
                vendor, Stream.concat(Stream.of(ID), Stream.of(more)).toList(), List.of("id"), "_op", null);
    }

    private static byte[] convert(RowFormat format, RowSchema schema, String lines) throws IOException {
        byte[] padded = ("junk" + lines + "junk").getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (RowWriter writer = format.open(schema, out)) {
            writer.write(padded, 4, padded.length - 8);
            writer.finish();
        }
        return out.toByteArray();
    }
}
