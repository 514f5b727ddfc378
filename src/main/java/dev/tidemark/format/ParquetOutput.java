package dev.tidemark.format;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** A stream as the file that the Parquet library wants, with a chance to edit the footer. */
final class ParquetOutput extends PositionOutputStream implements OutputFile {
    private static final byte[] MAGIC = {'P', 'A', 'R', '1'};
    private static final int TRAILER_BYTES = Integer.BYTES + MAGIC.length;

    private final OutputStream destination;
    private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
    private OutputStream current;
    private long position;

    ParquetOutput(OutputStream destination) {
        this.destination = destination;
        this.current = destination;
    }

    /** Holds back all that follows, which must end with the footer. */
    void holdTail() {
        current = tail;
    }

    void releaseTail(Consumer<FileMetaData> edit) throws IOException {
        byte[] held = tail.toByteArray();
        int length = ByteBuffer.wrap(held).order(ByteOrder.LITTLE_ENDIAN).getInt(held.length - TRAILER_BYTES);
        int start = held.length - TRAILER_BYTES - length;
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(held, start, length));
        edit.accept(footer);

        ByteArrayOutputStream edited = new ByteArrayOutputStream(length);
        Util.writeFileMetaData(footer, edited);
        destination.write(held, 0, start);
        edited.writeTo(destination);
        destination.write(ByteBuffer.allocate(TRAILER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(edited.size())
                .put(MAGIC)
                .array());
    }

    @Override
    public void write(int one) throws IOException {
        current.write(one);
        position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        current.write(bytes, offset, length);
        position += length;
    }

    @Override
    public long getPos() {
        return position;
    }

    @Override
    public PositionOutputStream create(long blockSizeHint) {
        return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return this;
    }

    @Override
    public boolean supportsBlockSize() {
        return false;
    }

    @Override
    public long defaultBlockSize() {
        return 0;
    }
}
