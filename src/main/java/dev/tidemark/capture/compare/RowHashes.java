package dev.tidemark.capture.compare;

import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.LargeRows;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.Row;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import javax.crypto.Mac;

/**
 * 64 bits that change when a row's line would. They are keyed like a HASH mask, and know nothing of a column that is
 * masked as NULL: else whoever reads the ledger could guess a masked value and check the guess.
 */
final class RowHashes {
    private final List<Column> columns;
    private final Mac mac;
    private final int[] hashed;
    private final int[] added;
    private final byte[][] labels;
    private final JsonBuffer content = new JsonBuffer(1024);
    private final int prefixBytes;
    private final long shape;

    /** @param covered the ledger's first columns. A later one counts only where it has a value, so adding it sends no row */
    RowHashes(List<Column> columns, List<String> covered, Masking masking) {
        this.columns = columns;
        mac = masking.newMac();
        IntPredicate isCovered = i -> covered.contains(columns.get(i).name());
        IntPredicate isVisible = i -> masking.of(columns.get(i)) != Mask.NULL;
        hashed = IntStream.range(0, columns.size())
                .filter(isCovered.and(isVisible))
                .toArray();
        added = IntStream.range(0, columns.size())
                .filter(isCovered.negate().and(isVisible))
                .toArray();
        List<String> names = columns.stream()
                .map(column -> masking.of(column) + " " + column.name())
                .toList();
        labels = names.stream().map(Json.MAPPER::writeValueAsBytes).toArray(byte[][]::new);
        // A new name or mask changes every line, so it has to change every hash.
        content.put(
                digest(IntStream.range(0, columns.size())
                        .filter(isCovered)
                        .mapToObj(names::get)
                        .toList()),
                0,
                Long.BYTES);
        prefixBytes = content.size();
        shape = ByteBuffer.wrap(digest(
                        List.of(names, columns.stream().map(Column::sourceType).toList())))
                .getLong();
    }

    /** Changes with all that can give an unchanged row another hash: columns, types, masks and the mask key. */
    long shape() {
        return shape;
    }

    long of(Row row) {
        for (int column : hashed) {
            append(row, column);
            content.put(',');
        }
        for (int column : added) {
            if (!row.isNull(column)) {
                content.put(labels[column]);
                append(row, column);
            }
        }
        mac.update(content.array(), 0, content.size());
        content.truncate(prefixBytes);
        return ByteBuffer.wrap(mac.doFinal()).getLong();
    }

    private void append(Row row, int column) {
        try {
            row.writeJson(column, content);
        } catch (Problem problem) {
            throw LargeRows.blame(problem, columns.get(column).name());
        }
    }

    private byte[] digest(List<?> values) {
        return mac.doFinal(Json.MAPPER.writeValueAsBytes(values));
    }
}
