package dev.tidemark.sink.iceberg.files;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Tells from their bounds for one column which files and row groups can hold any of some values. */
public final class KeyBounds {
    /** Admits everything. */
    public static final KeyBounds NONE = new KeyBounds(null, List.of());

    private final Types.@Nullable NestedField column;
    private final List<Object> sorted;

    private KeyBounds(Types.@Nullable NestedField column, List<Object> sorted) {
        this.column = column;
        this.sorted = sorted;
    }

    public static KeyBounds of(Types.NestedField column, List<Object> values) {
        Type.TypeID type = column.type().typeId();
        // Bounds say nothing of NULL, NaN or a list.
        if (!column.type().isPrimitiveType()
                || type == Type.TypeID.FLOAT
                || type == Type.TypeID.DOUBLE
                || values.stream().anyMatch(Objects::isNull)) {
            return NONE;
        }
        return new KeyBounds(column, values.stream().sorted(orderOf(column)).toList());
    }

    public List<LiveFile> candidates(List<LiveFile> files) {
        return files.stream()
                .filter(file -> admits(
                        file.data(), file.data().lowerBounds(), file.data().upperBounds()))
                .toList();
    }

    boolean admits(DataFile file, Metrics rowGroup) {
        return admits(file, rowGroup.lowerBounds(), rowGroup.upperBounds());
    }

    private boolean admits(
            DataFile file, @Nullable Map<Integer, ByteBuffer> lowers, @Nullable Map<Integer, ByteBuffer> uppers) {
        // Engines disagree on the order of UUIDs, and only our own bounds hold in either.
        if (column == null || (column.type().typeId() == Type.TypeID.UUID && !OwnFiles.includes(file.location()))) {
            return true;
        }
        Object lower = bound(column, lowers);
        Object upper = bound(column, uppers);
        if (lower == null || upper == null) {
            return true;
        }
        Comparator<Object> order = orderOf(column);
        int found = Collections.binarySearch(sorted, lower, order);
        int first = found < 0 ? -found - 1 : found;
        return first < sorted.size() && order.compare(sorted.get(first), upper) <= 0;
    }

    private static Comparator<Object> orderOf(Types.NestedField column) {
        return Comparators.forType(column.type().asPrimitiveType());
    }

    private static @Nullable Object bound(Types.NestedField column, @Nullable Map<Integer, ByteBuffer> bounds) {
        return bounds == null ? null : Conversions.fromByteBuffer(column.type(), bounds.get(column.fieldId()));
    }
}
