package dev.tidemark.capture.compare;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.Row;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import javax.crypto.Mac;

/**
 * 64 bits that change when a row's line would. They are keyed like a HASH mask, and know nothing of a column that is
 * masked as NULL: else whoever reads the ledger could guess a masked value and check the guess.
 */
final class RowHashes {
    private final Mac mac;
    private final int[] hashed;
    private final JsonBuffer content = new JsonBuffer(1024);
    private final int shapeBytes;

    RowHashes(List<Column> columns, Masking masking) {
        mac = masking.newMac();
        hashed = IntStream.range(0, columns.size())
                .filter(i -> masking.of(columns.get(i)) != Mask.NULL)
                .toArray();
        // A new name or mask changes every line, so it has to change every hash.
        List<String> shape = columns.stream()
                .map(column -> masking.of(column) + " " + column.name())
                .toList();
        content.put(mac.doFinal(Json.MAPPER.writeValueAsBytes(shape)), 0, Long.BYTES);
        shapeBytes = content.size();
    }

    long of(Row row) {
        for (int column : hashed) {
            row.writeJson(column, content);
            content.put(',');
        }
        mac.update(content.array(), 0, content.size());
        content.truncate(shapeBytes);
        return ByteBuffer.wrap(mac.doFinal()).getLong();
    }
}
