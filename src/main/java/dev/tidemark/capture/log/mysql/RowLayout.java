package dev.tidemark.capture.log.mysql;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns of a table as one event of the log describes them. That is enough to step from value to value. */
record RowLayout(List<Field> fields) {
    static final int TINY = 1;
    static final int SHORT = 2;
    static final int LONG = 3;
    static final int LONGLONG = 8;
    static final int INT24 = 9;
    static final int DATE = 10;
    static final int VARCHAR = 15;
    static final int TIMESTAMP = 17;
    static final int DATETIME = 18;
    static final int DECIMAL = 246;
    static final int CHAR = 254;

    private static final int FLOAT = 4;
    private static final int DOUBLE = 5;
    private static final int OLD_TIMESTAMP = 7;
    private static final int OLD_TIME = 11;
    private static final int OLD_DATETIME = 12;
    private static final int YEAR = 13;
    private static final int BIT = 16;
    private static final int TIME = 19;
    private static final int INDEXED_ARRAY = 20;
    private static final int COMPRESSED_BLOB = 140;
    private static final int COMPRESSED_VARCHAR = 141;
    private static final int VECTOR = 242;
    private static final int JSON = 245;
    private static final int ENUM = 247;
    private static final int SET = 248;
    private static final int BLOB = 252;
    private static final int GEOMETRY = 255;
    private static final int DIGITS_OF_GROUP = 9;

    /**
     * @param prefix how many bytes before a value tell its length; 0 if every value has {@code size}
     * @param precision the digits of a decimal, or the most bytes of a string
     */
    record Field(int type, int prefix, int size, int precision, int scale) {}

    /** Reads the part of a TABLE_MAP event behind the names. */
    static RowLayout of(ByteBuffer map) {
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
                int size = digitGroups(precision, scale).stream()
                        .mapToInt(RowLayout::bytesFor)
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

    /**
     * Passes one image of a row, and sets those parts of the key that it has.
     *
     * @param present the columns that the image has
     */
    void readKey(ByteBuffer row, BitSet present, List<LoggedKeyPart> parts, @Nullable String[] key) {
        int nulls = row.position();
        row.position(nulls + (present.cardinality() + 7) / 8);
        int number = 0;
        for (int column = present.nextSetBit(0); column >= 0; column = present.nextSetBit(column + 1), number++) {
            boolean isNull = (row.get(nulls + number / 8) & (1 << (number % 8))) != 0;
            Field field = fields.get(column);
            int length = 0;
            if (!isNull) {
                length = field.size() + (int) littleEndian(row, row.position(), field.prefix());
                row.position(row.position() + field.prefix() + length);
            }
            for (int part = 0; part < key.length; part++) {
                if (parts.get(part).position() == column) {
                    key[part] = isNull ? null : parts.get(part).text(field, row, row.position() - length, length);
                }
            }
        }
    }

    /** Passes what stands before the new image when JSON values may be logged as differences. */
    void skipJsonOptions(ByteBuffer row) {
        if ((packed(row) & 1) != 0) {
            int columns =
                    (int) fields.stream().filter(field -> field.type() == JSON).count();
            row.position(row.position() + (columns + 7) / 8);
        }
    }

    /** Reads one bit for each column. Those that fill the last byte may be set too. */
    BitSet columns(ByteBuffer event) {
        byte[] bits = new byte[(fields.size() + 7) / 8];
        event.get(bits);
        return BitSet.valueOf(bits).get(0, fields.size());
    }

    /** A decimal's digits are stored in groups, counted from the point in both directions. */
    static List<Integer> digitGroups(int precision, int scale) {
        int whole = precision - scale;
        List<Integer> groups = new ArrayList<>(List.of(whole % DIGITS_OF_GROUP));
        groups.addAll(Collections.nCopies(whole / DIGITS_OF_GROUP + scale / DIGITS_OF_GROUP, DIGITS_OF_GROUP));
        groups.add(scale % DIGITS_OF_GROUP);
        return groups;
    }

    static int bytesFor(int digits) {
        return Math.min((digits + 1) / 2, Integer.BYTES);
    }

    static long littleEndian(ByteBuffer bytes, int start, int length) {
        long value = 0;
        for (int i = start + length - 1; i >= start; i--) {
            value = (value << Byte.SIZE) | (bytes.get(i) & 0xff);
        }
        return value;
    }

    /** A count of columns or bytes: one byte, or a marker and then two or three. */
    static int packed(ByteBuffer bytes) {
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
