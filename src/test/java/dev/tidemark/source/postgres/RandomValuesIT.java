package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the encoder to what PostgreSQL itself prints, and the literals to what the encoder wrote. */
class RandomValuesIT extends SourceTest {
    private static final int VALUES = 1500;
    private static final int CHECKPOINTS = 12;
    private static final Pattern PRINTED_TIME = Pattern.compile("(\\d+)(-\\d\\d-\\d\\d)( [\\d:.]+)?(\\+00)?( BC)?");

    /** @param spelling from PostgreSQL's own text to ours */
    record Kind(String type, Function<Random, String> value, UnaryOperator<String> spelling) {
        Kind(String type, Function<Random, String> value) {
            this(type, value, UnaryOperator.identity());
        }

        @Override
        public String toString() {
            return type;
        }
    }

    static List<Kind> kinds() {
        return List.of(
                new Kind("boolean", random -> "" + random.nextBoolean(), text -> "" + text.equals("t")),
                new Kind("smallint", random -> "" + (short) random.nextInt()),
                new Kind("integer", random -> "" + (random.nextInt() >> random.nextInt(32))),
                new Kind("bigint", random -> "" + anySize(random)),
                new Kind("numeric", RandomValuesIT::decimal),
                new Kind("numeric(60,7)", random -> anySize(random) + "e" + random.nextInt(-25, 25)),
                new Kind("real", random -> "" + Float.intBitsToFloat(random.nextInt())),
                new Kind("float8", random -> "" + Double.longBitsToDouble(random.nextLong())),
                new Kind("date", random -> day(random, 2_000_000_000), RandomValuesIT::iso),
                new Kind("time", RandomValuesIT::time),
                new Kind("timetz", random -> time(random) + "+" + random.nextInt(15)),
                new Kind("timestamp", random -> day(random, 100_000_000) + " " + time(random), RandomValuesIT::iso),
                new Kind(
                        "timestamptz",
                        random -> day(random, 100_000_000) + " " + time(random) + " +05:45",
                        RandomValuesIT::iso),
                new Kind(
                        "interval",
                        random -> "%d mon %d day %d us"
                                .formatted(random.nextInt(-99, 99), random.nextInt(-99, 99), anySize(random) >> 20)),
                new Kind(
                        "bytea",
                        random -> "\\x" + hex(random, random.nextInt(1 << random.nextInt(12))),
                        text -> Base64.getEncoder()
                                .encodeToString(HexFormat.of().parseHex(text.substring(2)))),
                new Kind("text", RandomValuesIT::text),
                new Kind("varchar(12)", RandomValuesIT::text),
                new Kind("char(12)", RandomValuesIT::text),
                new Kind("uuid", random -> hex(random, 16)),
                new Kind("jsonb", random -> Json.write(Map.of(text(random), new BigDecimal(decimal(random))))),
                new Kind("inet", random -> "10.0." + random.nextInt(256) + ".1/" + random.nextInt(30, 33)),
                new Kind("cidr", random -> "fe80:" + hex(random, 2) + "::/" + random.nextInt(32, 129)),
                new Kind("macaddr", random -> hex(random, 6)),
                new Kind("macaddr8", random -> hex(random, 8)),
                new Kind("name", RandomValuesIT::text),
                new Kind("oid", random -> Integer.toUnsignedString(random.nextInt())),
                new Kind("pg_lsn", random -> hex(random, 4) + "/" + hex(random, 4)),
                new Kind("varbit", random -> "x" + hex(random, random.nextInt(4))),
                new Kind("tsvector", random -> hex(random, 2) + ":" + random.nextInt(1, 99) + " " + hex(random, 1)),
                new Kind("numrange", random -> "[" + decimal(random) + ",)"),
                new Kind("tstzrange", random -> "(,\"" + day(random, 3_000_000) + " " + time(random) + " +05:45\"]"),
                new Kind("int8multirange", random -> "{(," + (anySize(random) >> 1) + ")}"),
                new Kind("mood", random -> List.of("so so", "NULL", "{\"", "").get(random.nextInt(4))),
                new Kind("price", random -> anySize(random) + "e-3"),
                new Kind("bit(16)", random -> "x" + hex(random, 2)),
                new Kind("money", random -> "" + random.nextInt()),
                new Kind("int4range", random -> "[" + random.nextInt(999) + ",999]"),
                new Kind(
                        "boxed",
                        random ->
                                "(" + random.nextInt(9) + ",\"" + text(random).replaceAll("[\"\\\\]", "$0$0") + "\")"));
    }

    /** They have no order, so they cannot be keys. */
    static List<Kind> unordered() {
        return List.of(
                new Kind("json", random -> " [" + Json.write(text(random)) + ",\n" + decimal(random) + "]"),
                new Kind("jsonpath", random -> "$." + Json.write(text(random))),
                new Kind("xml", random -> "<a b=\"" + hex(random, 3) + "\">\\ é</a>"),
                new Kind("point", random -> points(random, 1)),
                new Kind("line", random -> points(random, 2)),
                new Kind("lseg", random -> points(random, 2)),
                new Kind("box", random -> points(random, 2)),
                new Kind("path", random -> points(random, random.nextInt(1, 5))),
                new Kind("polygon", random -> points(random, random.nextInt(1, 5))),
                new Kind("circle", random -> points(random, 1) + "," + random.nextDouble()));
    }

    @BeforeAll
    void createTypes() {
        db.execute("""
                CREATE TYPE boxed AS (a int, b text);
                CREATE TYPE mood AS ENUM ('so so', 'NULL', '{"', '');
                CREATE DOMAIN price AS numeric(30,2)""");
    }

    @ParameterizedTest
    @MethodSource({"kinds", "unordered"})
    void spellsValuesAsPostgresDoesAloneAndInArrays(Kind kind) {
        String table = fill(kind);
        List<String> printed = source.call(connection -> PostgresSql.list(
                connection, "SELECT concat(v) FROM " + table + " ORDER BY n", (row, number) -> row.getString(1)));

        assertThat(texts(query("SELECT v FROM " + table + " ORDER BY n"), List.of(), List.of()))
                .isEqualTo(printed.stream().map(kind.spelling()).toList());
        List<String> scalars = rows(query("SELECT v FROM " + table + " ORDER BY n"));
        String array = "[" + String.join(",", scalars) + "]";
        assertThat(rows(query("SELECT array_agg(v ORDER BY n) FROM " + table))).containsExactly(array);
        assertThat(Json.MAPPER.readTree(array).size()).isEqualTo(VALUES);
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void resumesExactlyBehindAnyKey(Kind kind) {
        String table = fill(kind);
        for (String keys : List.of("v", "ARRAY[v, NULL]")) {
            assertResumesExactly(query("SELECT DISTINCT ON (v) " + keys + " AS v FROM " + table + " WHERE n <= 100"));
        }
    }

    @Test
    void resumesBehindNamesInTheirColumnsCollation() {
        db.execute(
                "CREATE TABLE names (v name[] COLLATE \"default\"); INSERT INTO names VALUES ('{a}'), ('{B}'), ('{c}')");

        assertResumesExactly(table("names"));
    }

    private void assertResumesExactly(Origin origin) {
        List<String> all = texts(origin, List.of("v"), List.of());
        for (int at = 0; at < all.size(); at += 1 + all.size() / CHECKPOINTS) {
            assertThat(texts(origin, List.of("v"), List.of(all.get(at))))
                    .as("behind %s", all.get(at))
                    .isEqualTo(all.subList(at + 1, all.size()));
        }
    }

    private String fill(Kind kind) {
        Random random = new Random(kind.type().hashCode());
        String table = "t" + Integer.toHexString(kind.type().hashCode());
        Object values =
                Stream.generate(() -> kind.value().apply(random)).limit(VALUES).toArray(String[]::new);
        String create = "CREATE TABLE IF NOT EXISTS %s AS SELECT n, v::%s FROM unnest(?) WITH ORDINALITY u(v, n)";
        db.execute(create.formatted(table, kind.type()), values);
        return table;
    }

    private List<String> texts(Origin origin, List<String> key, List<String> after) {
        List<String> texts = new ArrayList<>();
        try (Snapshot snapshot = snapshot(origin);
                RowCursor rows =
                        snapshot.read(Selection.of(List.of("v"), List.of()).inKeyOrder(key, after))) {
            while (rows.next()) {
                texts.add(rows.text(0));
            }
        }
        return texts;
    }

    private static String iso(String printed) {
        Matcher parts = PRINTED_TIME.matcher(printed);
        assertThat(parts.matches()).as(printed).isTrue();
        int year = Integer.parseInt(parts.group(1));
        return DateTimeFormatter.ofPattern("uuuu").format(LocalDate.of(parts.group(5) == null ? year : 1 - year, 1, 1))
                + parts.group(2)
                + (parts.group(3) == null ? "" : parts.group(3).replace(' ', 'T'))
                + (parts.group(4) == null ? "" : "Z");
    }

    private static long anySize(Random random) {
        return random.nextLong() >> random.nextInt(64);
    }

    private static String decimal(Random random) {
        BigInteger digits = new BigInteger(random.nextInt(130), random).multiply(BigInteger.TEN.pow(random.nextInt(9)));
        return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(-12, 50)).toString();
    }

    /** As a Julian day: half of them before the year 3000. */
    private static String day(Random random, int last) {
        return "J" + random.nextInt(2, random.nextBoolean() ? 2_816_788 : last);
    }

    private static String time(Random random) {
        long unit = (long) Math.pow(10, random.nextInt(3, 10));
        return DateTimeFormatter.ISO_LOCAL_TIME.format(
                LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000_000L) / unit * unit));
    }

    private static String points(Random random, int count) {
        return Stream.generate(() -> "(" + random.nextGaussian() + "," + random.nextInt() + ")")
                .limit(count)
                .collect(Collectors.joining(","));
    }

    private static String hex(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    private static String text(Random random) {
        int[] awkward = "'\"\\{},; ?$%é東😀\u2028".codePoints().toArray();
        int[] points = IntStream.range(0, random.nextInt(13))
                .map(i -> random.nextBoolean() ? awkward[random.nextInt(awkward.length)] : random.nextInt(1, 128))
                .toArray();
        return new String(points, 0, points.length);
    }
}
