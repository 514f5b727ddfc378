package dev.tidemark.sink.iceberg.files;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Tells from the files' bounds for one column which of them can hold any of some values. */
public final class KeyBounds {
    private KeyBounds() {}

    public static List<LiveFile> candidates(List<LiveFile> files, Types.NestedField column, List<Object> values) {
        Type.TypeID type = column.type().typeId();
        // Bounds say nothing of NULL, NaN or a list.
        if (!column.type().isPrimitiveType()
                || type == Type.TypeID.FLOAT
                || type == Type.TypeID.DOUBLE
                || values.stream().anyMatch(Objects::isNull)) {
            return files;
        }
        Comparator<Object> order = Comparators.forType(column.type().asPrimitiveType());
        List<Object> sorted = values.stream().sorted(order).toList();
        return files.stream()
                .filter(file -> {
                    Object lower = bound(column, file.data().lowerBounds());
                    Object upper = bound(column, file.data().upperBounds());
                    // Engines disagree on the order of UUIDs, and only our own bounds hold in either.
                    boolean doubtful = type == Type.TypeID.UUID
                            && !OwnFiles.includes(file.data().location());
                    if (lower == null || upper == null || doubtful) {
                        return true;
                    }
                    int found = Collections.binarySearch(sorted, lower, order);
                    int first = found < 0 ? -found - 1 : found;
                    return first < sorted.size() && order.compare(sorted.get(first), upper) <= 0;
                })
                .toList();
    }

    private static @Nullable Object bound(Types.NestedField column, @Nullable Map<Integer, ByteBuffer> bounds) {
        return bounds == null ? null : Conversions.fromByteBuffer(column.type(), bounds.get(column.fieldId()));
    }
}
