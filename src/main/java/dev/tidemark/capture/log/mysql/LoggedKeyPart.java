package dev.tidemark.capture.log.mysql;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * One key column, and how its stored bytes become the text that a load gives.
 *
 * @param position its place among the table's columns, from 0
 * @param type as the catalogue spells it
 * @param charset empty unless it holds text
 */
record LoggedKeyPart(int position, String type, String charset) {
    private static final Pattern READABLE = Pattern.compile(
            "((tiny|small|medium|big)?int|decimal|(var)?char|(var)?binary|date|datetime|timestamp)\\b(?!.*COMPRESSED).*");
    private static final Map<String, Charset> CHARSETS = Map.of(
            "utf8mb4",
            StandardCharsets.UTF_8,
            "utf8mb3",
            StandardCharsets.UTF_8,
            "utf8",
            StandardCharsets.UTF_8,
            "ascii",
            StandardCharsets.US_ASCII,
            "ucs2",
            StandardCharsets.UTF_16BE,
            "utf16",
            StandardCharsets.UTF_16BE,
            "utf16le",
            StandardCharsets.UTF_16LE,
            "utf32",
            Charset.forName("UTF-32BE"),
            "latin1",
            Charset.forName("windows-1252"));
    private static final long DATETIME_ZERO = 0x8000000000L;

    boolean canBeRead() {
        return READABLE.matcher(type).matches() && (charset.isEmpty() || CHARSETS.containsKey(charset));
    }

    /** Fails if the log has another type in this place. */
    String text(RowLayout.Field field, ByteBuffer row, int start, int length) {
        byte[] value = new byte[length];
        row.get(start, value);
        return switch (field.type()) {
            case RowLayout.TINY, RowLayout.SHORT, RowLayout.INT24, RowLayout.LONG, RowLayout.LONGLONG ->
                integer(row, start, length);
            case RowLayout.DECIMAL -> decimal(field, value);
            case RowLayout.VARCHAR, RowLayout.CHAR -> string(field, value);
            case RowLayout.DATE -> {
                long day = RowLayout.littleEndian(row, start, length);
                yield day(day >> 9, (day >> 5) & 15, day & 31);
            }
            case RowLayout.DATETIME -> datetime(bigEndian(value, 0, 5) - DATETIME_ZERO, fraction(value, 5));
            case RowLayout.TIMESTAMP -> timestamp(bigEndian(value, 0, 4), fraction(value, 4));
            default -> throw new IllegalArgumentException();
        };
    }

    private String integer(ByteBuffer row, int start, int length) {
        long bits = RowLayout.littleEndian(row, start, length);
        int spare = Long.SIZE - Byte.SIZE * length;
        return type.contains("unsigned") ? Long.toUnsignedString(bits) : Long.toString((bits << spare) >> spare);
    }

    /** Nine digits take four bytes. The first bit is set if the number is positive, and else all bits are inverted. */
    private static String decimal(RowLayout.Field field, byte[] bytes) {
        boolean negative = bytes[0] >= 0;
        bytes[0] ^= (byte) 0x80;
        for (int i = 0; negative && i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        BigInteger unscaled = BigInteger.ZERO;
        int at = 0;
        for (int digits : RowLayout.digitGroups(field.precision(), field.scale())) {
            int size = RowLayout.bytesFor(digits);
            unscaled =
                    unscaled.multiply(BigInteger.TEN.pow(digits)).add(BigInteger.valueOf(bigEndian(bytes, at, size)));
            at += size;
        }
        return new BigDecimal(negative ? unscaled.negate() : unscaled, field.scale()).toPlainString();
    }

    /** The log leaves out the padding of a fixed length, which a binary string has when it is selected. */
    private String string(RowLayout.Field field, byte[] value) {
        if (charset.isEmpty()) {
            return Base64.getEncoder()
                    .encodeToString(field.type() == RowLayout.CHAR ? Arrays.copyOf(value, field.precision()) : value);
        }
        String text = new String(value, Objects.requireNonNull(CHARSETS.get(charset)));
        if (!charset.equals("latin1")) {
            return text;
        }
        // The server maps the five bytes that Windows leaves undefined to the control characters of the same number.
        char[] characters = text.toCharArray();
        for (int i = 0; i < value.length; i++) {
            characters[i] = characters[i] == 0xfffd ? (char) (value[i] & 0xff) : characters[i];
        }
        return new String(characters);
    }

    private static String datetime(long packed, String fraction) {
        long months = packed >> 22;
        long day = (packed >> 17) & 31;
        return day(months / 13, months % 13, day) + (months % 13 == 0 || day == 0 ? " " : "T")
                + padded((packed >> 12) & 31, 2) + ":" + padded((packed >> 6) & 63, 2) + ":" + padded(packed & 63, 2)
                + fraction;
    }

    private static String timestamp(long seconds, String fraction) {
        return seconds == 0 && fraction.isEmpty()
                ? "0000-00-00 00:00:00"
                : Instant.ofEpochSecond(seconds).toString().replace("Z", fraction + "Z");
    }

    /** Each byte holds two digits. */
    private static String fraction(byte[] time, int start) {
        int length = time.length - start;
        long value = bigEndian(time, start, length);
        return value == 0 ? "" : "." + padded(value, 2 * length).replaceFirst("0+$", "");
    }

    private static String day(long year, long month, long day) {
        return padded(year, 4) + "-" + padded(month, 2) + "-" + padded(day, 2);
    }

    private static String padded(long value, int digits) {
        String text = Long.toString(value);
        return "0".repeat(Math.max(0, digits - text.length())) + text;
    }

    private static long bigEndian(byte[] bytes, int start, int length) {
        long value = 0;
        for (int i = start; i < start + length; i++) {
            value = (value << Byte.SIZE) | (bytes[i] & 0xff);
        }
        return value;
    }
}
