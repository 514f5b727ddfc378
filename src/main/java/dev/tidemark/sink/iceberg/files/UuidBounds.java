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
import org.jspecify.annotations.Nullable;

/**
 * The bounds of a file's uuid columns. Parquet orders UUIDs by their bytes, and Iceberg's Java library as signed numbers.
 * A reader would skip rows by bounds in the other order, so a column gets only bounds that hold in both.
 */
final class UuidBounds {
    private static final Comparator<UUID> BY_BYTES = (one, other) -> {
        int high = Long.compareUnsigned(one.getMostSignificantBits(), other.getMostSignificantBits());
        return high != 0 ? high : Long.compareUnsigned(one.getLeastSignificantBits(), other.getLeastSignificantBits());
    };

    private final Schema schema;
    private final int[] positions;
    private final @Nullable Extremes[] byBytes;
    private final @Nullable Extremes[] signed;

    private record Extremes(UUID lower, UUID upper) {
        static Extremes with(@Nullable Extremes seen, UUID value, Comparator<UUID> order) {
            if (seen == null) {
                return new Extremes(value, value);
            }
            if (order.compare(value, seen.lower) < 0) {
                return new Extremes(value, seen.upper);
            }
            return order.compare(value, seen.upper) > 0 ? new Extremes(seen.lower, value) : seen;
        }
    }

    UuidBounds(Schema schema) {
        this.schema = schema;
        positions = IntStream.range(0, schema.columns().size())
                .filter(at -> schema.columns().get(at).type().typeId() == Type.TypeID.UUID)
                .toArray();
        byBytes = new Extremes[schema.columns().size()];
        signed = new Extremes[schema.columns().size()];
    }

    IntStream positions() {
        return IntStream.of(positions);
    }

    void add(StructLike row) {
        for (int at : positions) {
            UUID value = row.get(at, UUID.class);
            if (value != null) {
                byBytes[at] = Extremes.with(byBytes[at], value, BY_BYTES);
                signed[at] = Extremes.with(signed[at], value, UUID::compareTo);
            }
        }
    }

    Metrics addTo(Metrics metrics, MetricsConfig config) {
        Map<Integer, ByteBuffer> lower = new HashMap<>(metrics.lowerBounds());
        Map<Integer, ByteBuffer> upper = new HashMap<>(metrics.upperBounds());
        for (int at : positions) {
            Extremes extremes = byBytes[at];
            int id = schema.columns().get(at).fieldId();
            boolean wanted = !List.of(MetricsModes.None.get(), MetricsModes.Counts.get())
                    .contains(MetricsUtil.metricsMode(schema, config, id));
            if (wanted && extremes != null && extremes.equals(signed[at])) {
                lower.put(id, UUIDUtil.convertToByteBuffer(extremes.lower()));
                upper.put(id, UUIDUtil.convertToByteBuffer(extremes.upper()));
            }
        }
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
