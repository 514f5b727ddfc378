package dev.tidemark.source.mysql;

import java.sql.SQLDataException;
import java.util.Calendar;
import org.mariadb.jdbc.client.ColumnDecoder;
import org.mariadb.jdbc.client.Context;
import org.mariadb.jdbc.client.ReadableByteBuf;
import org.mariadb.jdbc.client.socket.Writer;
import org.mariadb.jdbc.client.util.MutableInt;
import org.mariadb.jdbc.plugin.Codec;

/**
 * A plug-in for the driver that gives a row as it arrived, placed at the value asked for. JDBC's getters would make an
 * object of every value, and cannot give a zero date.
 */
public final class RowPacketCodec implements Codec<ReadableByteBuf> {

    @Override
    public String className() {
        return ReadableByteBuf.class.getName();
    }

    @Override
    public boolean canDecode(ColumnDecoder column, Class<?> type) {
        return type == ReadableByteBuf.class;
    }

    @Override
    public ReadableByteBuf decodeText(
            ReadableByteBuf row, MutableInt length, ColumnDecoder column, Calendar calendar, Context context) {
        return row;
    }

    @Override
    public ReadableByteBuf decodeBinary(
            ReadableByteBuf row, MutableInt length, ColumnDecoder column, Calendar calendar, Context context)
            throws SQLDataException {
        throw onlyText();
    }

    @Override
    public boolean canEncode(Object value) {
        return false;
    }

    @Override
    public void encodeText(Writer out, Context context, ReadableByteBuf value, Calendar calendar, Long length)
            throws SQLDataException {
        throw onlyText();
    }

    @Override
    public void encodeBinary(Writer out, Context context, ReadableByteBuf value, Calendar calendar, Long length)
            throws SQLDataException {
        throw onlyText();
    }

    @Override
    public int getApproximateTextProtocolLength(ReadableByteBuf value, Long length) {
        return 0;
    }

    @Override
    public int getBinaryEncodeType() {
        return 0;
    }

    private static SQLDataException onlyText() {
        return new SQLDataException("Only rows of the text protocol are read whole");
    }
}
