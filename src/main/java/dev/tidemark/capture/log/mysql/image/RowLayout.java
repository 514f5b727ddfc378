package dev.tidemark.capture.log.mysql.image;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The columns of a table as one event of the log describes them. That is enough to step from value to value. */
public record RowLayout(List<Field> fields) {
    static final int TINY = 1;
    static final int SHORT = 2;
    static final int LONG = 3;
    static final int FLOAT = 4;
    static final int DOUBLE = 5;
    static final int OLD_TIMESTAMP = 7;
    static final int LONGLONG = 8;
    static final int INT24 = 9;
    static final int DATE = 10;
    static final int OLD_TIME = 11;
    static final int OLD_DATETIME = 12;
    static final int YEAR = 13;
    static final int VARCHAR = 15;
    static final int BIT = 16;
    static final int TIMESTAMP = 17;
    static final int DATETIME = 18;
    static final int TIME = 19;
    static final int VECTOR = 242;
    static final int JSON = 245;
    static final int DECIMAL = 246;
    static final int ENUM = 247;
    static final int SET = 248;
    static final int BLOB = 252;
    static final int CHAR = 254;
    static final int GEOMETRY = 255;

    private static final int INDEXED_ARRAY = 20;
    private static final int COMPRESSED_BLOB = 140;
    private static final int COMPRESSED_VARCHAR = 141;

    /**
     * @param prefix how many bytes before a value tell its length; 0 if every value has {@code size}
     * @param precision the digits of a decimal, or the most bytes of a string
     */
    public record Field(int type, int prefix, int size, int precision, int scale) {}

    /** Reads the part of a TABLE_MAP event behind the names. */
    public static RowLayout of(ByteBuffer map) {
        byte[] types = new byte[packed(map)];
        map.get(types);
        int end = packed(map);
        end += map.position();
        List<Field> fields = new ArrayList<>();
        for (byte type : types) {
            fields.add(field(type & 0xff, map));
        }
        if (map.position() != end) {
            throw new IllegalArgumentException();
        }
        return new RowLayout(fields);
    }

    private static Field field(int type, ByteBuffer facts) {
        return switch (type) {
            case TINY, YEAR -> fixed(type, 1);
            case SHORT -> fixed(type, 2);
            case INT24, DATE, OLD_TIME -> fixed(type, 3);
            case LONG, OLD_TIMESTAMP -> fixed(type, 4);
            case LONGLONG, OLD_DATETIME -> fixed(type, 8);
            case FLOAT, DOUBLE -> fixed(type, next(facts));
            case TIME -> fixed(type, 3 + (next(facts) + 1) / 2);
            case TIMESTAMP -> fixed(type, 4 + (next(facts) + 1) / 2);
            case DATETIME -> fixed(type, 5 + (next(facts) + 1) / 2);
            case BIT -> fixed(type, Math.min(next(facts), 1) + next(facts));
            case VARCHAR, COMPRESSED_VARCHAR -> string(type, facts.getShort() & 0xffff);
            case BLOB, COMPRESSED_BLOB, JSON, GEOMETRY, VECTOR -> new Field(type, next(facts), 0, 0, 0);
            case DECIMAL -> {
                int precision = next(facts);
                int scale = next(facts);
                int size = Arrays.stream(StoredNumbers.digitGroups(precision, scale))
                        .map(StoredNumbers::bytesFor)
                        .sum();
                yield new Field(type, 0, size, precision, scale);
            }
            case CHAR -> {
                // Enums and sets pose as this type, and a length above 255 has two inverted bits in the real one.
                int real = next(facts);
                int length = next(facts);
                yield real == ENUM || real == SET ? fixed(real, length) : string(type, length | ((~real & 0x30) << 4));
            }
            case INDEXED_ARRAY -> {
                int element = next(facts);
                facts.position(facts.position()
                        + (element == VARCHAR
                                ? 3
                                : element == DECIMAL ? 2 : element == TIME || element == DATETIME ? 1 : 0));
                yield new Field(type, Integer.BYTES, 0, 0, 0);
            }
            default -> throw new IllegalArgumentException();
        };
    }

    /** Reads what stands before the new image of a partial update. Returns whether a JSON value is only a difference. */
    public boolean hasJsonDifferences(ByteBuffer row) {
        if ((packed(row) & 1) == 0) {
            return false;
        }
        int columns =
                (int) fields.stream().filter(field -> field.type() == JSON).count();
        byte[] bits = new byte[(columns + 7) / 8];
        row.get(bits);
        return !BitSet.valueOf(bits).isEmpty();
    }

    /** Reads one bit for each column. Those that fill the last byte may be set too. */
    public BitSet columns(ByteBuffer event) {
        byte[] bits = new byte[(fields.size() + 7) / 8];
        event.get(bits);
        return BitSet.valueOf(bits).get(0, fields.size());
    }

    public static long littleEndian(ByteBuffer bytes, int start, int length) {
        long value = 0;
        for (int i = start + length - 1; i >= start; i--) {
            value = (value << Byte.SIZE) | (bytes.get(i) & 0xff);
        }
        return value;
    }

    /** A count of columns or bytes: one byte, or a marker and then two or three. */
    public static int packed(ByteBuffer bytes) {
        int first = next(bytes);
        if (first < 252) {
            return first;
        }
        int length = first - 250;
        bytes.position(bytes.position() + length);
        return (int) littleEndian(bytes, bytes.position() - length, length);
    }

    private static int next(ByteBuffer bytes) {
        return bytes.get() & 0xff;
    }

    private static Field fixed(int type, int size) {
        return new Field(type, 0, size, 0, 0);
    }

    private static Field string(int type, int mostBytes) {
        return new Field(type, mostBytes > 255 ? 2 : 1, 0, mostBytes, 0);
    }
}
