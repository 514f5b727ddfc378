package dev.tidemark.sink.iceberg.files;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.UUIDUtil;

/**
 * The bounds of a file's uuid columns. Parquet orders UUIDs by their bytes, and Iceberg's Java library as signed numbers.
 * A reader would skip rows by bounds in the other order, so a column gets only bounds that hold in both.
 */
final class UuidBounds {
    private static final Comparator<UUID> BY_BYTES = Comparator.comparing(
                    UUID::getMostSignificantBits, Long::compareUnsigned)
            .thenComparing(UUID::getLeastSignificantBits, Long::compareUnsigned);

    private final Schema schema;
    private final int[] positions;
    private final Map<Integer, Extremes> byBytes = new HashMap<>();
    private final Map<Integer, Extremes> signed = new HashMap<>();

    private record Extremes(UUID lower, UUID upper) {
        Extremes with(Extremes other, Comparator<UUID> order) {
            return new Extremes(
                    order.compare(lower, other.lower) <= 0 ? lower : other.lower,
                    order.compare(upper, other.upper) >= 0 ? upper : other.upper);
        }
    }

    UuidBounds(Schema schema) {
        this.schema = schema;
        positions = IntStream.range(0, schema.columns().size())
                .filter(at -> schema.columns().get(at).type().typeId() == Type.TypeID.UUID)
                .toArray();
    }

    IntStream positions() {
        return IntStream.of(positions);
    }

    void add(StructLike row) {
        for (int at : positions) {
            UUID value = row.get(at, UUID.class);
            if (value != null) {
                Extremes alone = new Extremes(value, value);
                byBytes.merge(at, alone, (seen, next) -> seen.with(next, BY_BYTES));
                signed.merge(at, alone, (seen, next) -> seen.with(next, UUID::compareTo));
            }
        }
    }

    Metrics addTo(Metrics metrics, MetricsConfig config) {
        Map<Integer, ByteBuffer> lower = new HashMap<>(metrics.lowerBounds());
        Map<Integer, ByteBuffer> upper = new HashMap<>(metrics.upperBounds());
        byBytes.forEach((at, extremes) -> {
            int id = schema.columns().get(at).fieldId();
            boolean wanted = !List.of(MetricsModes.None.get(), MetricsModes.Counts.get())
                    .contains(MetricsUtil.metricsMode(schema, config, id));
            if (wanted && extremes.equals(signed.get(at))) {
                lower.put(id, UUIDUtil.convertToByteBuffer(extremes.lower()));
                upper.put(id, UUIDUtil.convertToByteBuffer(extremes.upper()));
            }
        });
        return new Metrics(
                metrics.recordCount(),
                metrics.columnSizes(),
                metrics.valueCounts(),
                metrics.nullValueCounts(),
                metrics.nanValueCounts(),
                lower,
                upper);
    }
}
