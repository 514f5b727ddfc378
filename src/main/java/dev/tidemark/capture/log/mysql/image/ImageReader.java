package dev.tidemark.capture.log.mysql.image;

import dev.tidemark.problem.ProblemCode;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;

/** Takes some columns out of the images of a table's rows, as UTF-8 in the spelling of {@code Row.text}. */
public final class ImageReader {
    /** A row is held several times on its way to the journal. */
    private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 32;

    private final RowLayout layout;
    private final List<LoggedColumn> columns;
    private final List<UnaryOperator<byte[]>> readers;

    /** For each column of the layout, its place among those that are read, or -1. */
    private final int[] places;

    /**
     * Fails if the layout has other types than these columns.
     *
     * @param lookedUp whether the values must find their row in the source
     */
    public ImageReader(RowLayout layout, List<LoggedColumn> columns, Charsets charsets, boolean lookedUp) {
        this.layout = layout;
        this.columns = columns;
        readers = columns.stream()
                .map(column -> column.reader(layout.fields().get(column.position()), charsets, lookedUp))
                .toList();
        places = new int[layout.fields().size()];
        Arrays.fill(places, -1);
        for (int place = 0; place < columns.size(); place++) {
            places[columns.get(place).position()] = place;
        }
    }

    public RowLayout layout() {
        return layout;
    }

    public boolean findsAllIn(BitSet present) {
        return columns.stream().allMatch(column -> present.get(column.position()));
    }

    public byte[][] read(ByteBuffer row, BitSet present) {
        return read(row, present, new byte[columns.size()][]);
    }

    /**
     * Passes one image.
     *
     * @param present the columns that the image has
     * @param others gives the values of the other columns
     */
    public byte[][] read(ByteBuffer row, BitSet present, byte[][] others) {
        byte[][] values = others.clone();
        int nulls = row.position();
        row.position(nulls + (present.cardinality() + 7) / 8);
        int number = 0;
        long bytes = 0;
        for (int column = present.nextSetBit(0); column >= 0; column = present.nextSetBit(column + 1), number++) {
            boolean isNull = (row.get(nulls + number / 8) & (1 << (number % 8))) != 0;
            int length = 0;
            if (!isNull) {
                RowLayout.Field field = layout.fields().get(column);
                length = field.size() + (int) RowLayout.littleEndian(row, row.position(), field.prefix());
                row.position(row.position() + field.prefix() + length);
            }
            int place = places[column];
            if (place >= 0) {
                bytes += length;
                if (bytes > MOST_BYTES) {
                    throw ProblemCode.TOO_LARGE.because("A row is too large for this heap.");
                }
                byte[] stored = new byte[length];
                row.get(row.position() - length, stored);
                values[place] = isNull ? null : readers.get(place).apply(stored);
            }
        }
        return values;
    }
}
