package dev.tidemark.sink.iceberg.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class KeyBoundsTest {
    private static final Type UUID_TYPE = Types.UUIDType.get();

    /** The edges of UTF-8's lengths and of the surrogates. */
    private static final List<String> LETTERS = Stream.of(0x61, 0x7f, 0xe9, 0xd7ff, 0xe000, 0xffff, 0x1f600, 0x10ffff)
            .map(Character::toString)
            .toList();

    private static final List<Double> FLOATS =
            List.of(Double.NaN, -0.0, 0.0, -1.5, 2.5, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

    static Stream<Arguments> keys() {
        return Stream.of(
                keysOf(UUID_TYPE, random -> new UUID(random.nextLong(), random.nextLong())),
                keysOf(UUID_TYPE, random -> new UUID(random.nextInt(2), random.nextLong())),
                keysOf(UUID_TYPE, random -> new UUID(random.nextLong() >>> 1, random.nextLong())),
                keysOf(Types.StringType.get(), KeyBoundsTest::text),
                keysOf(Types.BinaryType.get(), KeyBoundsTest::binary),
                keysOf(Types.DecimalType.of(9, 2), random -> BigDecimal.valueOf(random.nextInt() / 10, 2)),
                keysOf(Types.DecimalType.of(18, 2), random -> BigDecimal.valueOf(random.nextLong() / 10, 2)),
                keysOf(Types.DecimalType.of(38, 2), random -> BigDecimal.valueOf(random.nextLong(), 2)),
                keysOf(Types.IntegerType.get(), Random::nextInt),
                keysOf(Types.LongType.get(), Random::nextLong),
                keysOf(Types.FloatType.get(), random -> any(FLOATS, random).floatValue()),
                keysOf(Types.DoubleType.get(), random -> any(FLOATS, random)),
                keysOf(Types.DateType.get(), random -> random.nextInt(-700_000, 700_000)),
                keysOf(Types.TimeType.get(), random -> random.nextLong(86_400_000_000L)),
                keysOf(Types.TimestampType.withZone(), Random::nextLong),
                keysOf(Types.TimestampType.withoutZone(), Random::nextLong),
                keysOf(Types.BooleanType.get(), Random::nextBoolean),
                keysOf(Types.ListType.ofOptional(2, UUID_TYPE), random -> List.of(new UUID(random.nextLong(), 0))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("keys")
    void everyKeyIsFoundInAFileOfSeveralRowGroups(Type type, Function<Random, Object> next) {
        Random random = new Random(18);
        Table table = table(type);
        for (int round = 0; round < 12; round++) {
            List<Object> keys =
                    Stream.generate(() -> next.apply(random)).limit(8).toList();
            LiveFile file = write(table, keys);
            List<Object> read = new ArrayList<>();
            file.read(table.schema(), (row, position) -> read.add(row.get(0, Object.class)));

            assertThat(file.data().splitOffsets()).hasSizeGreaterThan(1);
            assertThat(read).isEqualTo(keys);
            for (Object key : keys) {
                assertThat(candidates(table, List.of(file), key)).as("%s", key).containsExactly(file);
                assertThat(search(table, file, key)).containsEntry(keys.lastIndexOf(key), key);
                if (key instanceof UUID uuid) {
                    assertBothOrdersAdmit(table, file.data(), uuid);
                }
            }
        }
    }

    @Test
    void aSearchReadsOnlyTheRowGroupOfItsKeyAlsoInAWidenedColumn() {
        Table table = table(Types.IntegerType.get());
        LiveFile file = write(table, List.of(-2, -1, 1, 2, 3, 4));
        table.updateSchema().updateColumn("id", Types.LongType.get()).commit();

        assertThat(search(table, file, 2L)).isEqualTo(Map.of(2, 1L, 3, 2L));
    }

    @Test
    void uuidsInOrderStillLeadToOneFile() {
        Table table = table(UUID_TYPE);
        List<LiveFile> files = Stream.of(10L, 20L, -20L)
                .map(first ->
                        write(table, List.of(new UUID(first, -1), new UUID(first + 1, 1), new UUID(first + 2, 0))))
                .toList();

        assertThat(candidates(table, files, new UUID(21, 1))).containsExactly(files.get(1));
    }

    @Test
    void anotherEnginesBoundsOfUuidsAreNotTrusted() {
        Table table = table(UUID_TYPE);
        Map<Integer, ByteBuffer> bound = Map.of(1, Conversions.toByteBuffer(UUID_TYPE, new UUID(1, 1)));
        DataFile foreign = DataFiles.builder(table.spec())
                .withPath(table.location() + "/data/spark-1.parquet")
                .withFileSizeInBytes(1)
                .withMetrics(new Metrics(3L, null, null, null, null, bound, bound))
                .build();

        assertThat(candidates(table, List.of(new LiveFile(table, foreign, List.of())), new UUID(-1, 1)))
                .hasSize(1);
    }

    private static void assertBothOrdersAdmit(Table table, DataFile file, UUID key) {
        assertThat(new InclusiveMetricsEvaluator(table.schema(), Expressions.equal("id", key)).eval(file))
                .isTrue();
        if (file.lowerBounds().containsKey(1)) {
            UUID lower =
                    Conversions.fromByteBuffer(UUID_TYPE, file.lowerBounds().get(1));
            UUID upper =
                    Conversions.fromByteBuffer(UUID_TYPE, file.upperBounds().get(1));
            assertThat(List.of(lower, key, upper)).isSortedAccordingTo(Comparator.comparing(UUID::toString));
        }
    }

    private static List<LiveFile> candidates(Table table, List<LiveFile> files, Object key) {
        return boundsOf(table, key).candidates(files);
    }

    private static KeyBounds boundsOf(Table table, Object key) {
        return KeyBounds.of(table.schema().findField("id"), List.of(key));
    }

    /** The values that a search reads, by their positions. */
    private static Map<Integer, Object> search(Table table, LiveFile file, Object key) {
        Map<Integer, Object> read = new HashMap<>();
        file.search(
                table.schema(), boundsOf(table, key), (row, position) -> read.put(position, row.get(0, Object.class)));
        return read;
    }

    private static Table table(Type key) {
        InMemoryCatalog catalog = new InMemoryCatalog();
        catalog.initialize("test", Map.of());
        catalog.createNamespace(Namespace.of("shop"));
        return catalog.createTable(
                TableIdentifier.of("shop", "keys"),
                new Schema(Types.NestedField.optional(1, "id", key)),
                PartitionSpec.unpartitioned(),
                Map.of(
                        TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "16",
                        TableProperties.DEFAULT_WRITE_METRICS_MODE, "truncate(2)"));
    }

    private static LiveFile write(Table table, List<Object> keys) {
        List<DataFile> written = new ArrayList<>();
        try (DataFileWriter writer = new DataFileWriter(table, written::add)) {
            for (Object key : keys) {
                StructLike row = GenericRecord.create(table.schema());
                row.set(0, key);
                writer.write(row);
            }
            writer.flush();
        }
        assertThat(written).hasSize(1);
        return new LiveFile(table, written.get(0), List.of());
    }

    private static Arguments keysOf(Type type, Function<Random, Object> next) {
        return Arguments.of(type, next);
    }

    private static String text(Random random) {
        return Stream.generate(() -> any(LETTERS, random))
                .limit(random.nextInt(5))
                .collect(Collectors.joining());
    }

    private static ByteBuffer binary(Random random) {
        byte[] bytes = new byte[random.nextInt(5)];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = any(List.of(0, 0x7f, 0x80, 0xff), random).byteValue();
        }
        return ByteBuffer.wrap(bytes);
    }

    private static <T> T any(List<T> values, Random random) {
        return values.get(random.nextInt(values.size()));
    }
}
