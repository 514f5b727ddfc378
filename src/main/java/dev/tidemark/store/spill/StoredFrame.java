package dev.tidemark.store.spill;

import java.util.zip.CRC32C;

/**
 * A frame as the table holds it.
 *
 * @param start the stored bytes of the package before this frame
 * @param bytes the size of its lines
 */
@SuppressWarnings("ArrayRecordComponent")
record StoredFrame(long start, int rows, int bytes, int checksum, byte[] data) {

    static int checksum(byte[] place, byte[] data) {
        CRC32C crc = new CRC32C();
        crc.update(place);
        crc.update(data);
        return (int) crc.getValue();
    }
}
