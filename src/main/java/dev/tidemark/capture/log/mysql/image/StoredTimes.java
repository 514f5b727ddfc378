package dev.tidemark.capture.log.mysql.image;

import java.time.Instant;

/** Spells MySQL's stored dates and times as a load does. A fraction follows the whole seconds, two digits to a byte. */
final class StoredTimes {
    private static final long DATETIME_ZERO = 0x8000000000L;
    private static final int DATETIME_BYTES = 5;
    private static final int TIME_BYTES = 3;
    private static final int CLOCK_BITS = 17;

    private StoredTimes() {}

    static String date(byte[] value) {
        long day = StoredNumbers.littleEndian(value);
        return day(day >> 9, (day >> 5) & 15, day & 31);
    }

    /** A zero month or day is no point in time, so it stays as the server prints it. */
    static String datetime(byte[] value) {
        long packed = StoredNumbers.bigEndian(value, 0, DATETIME_BYTES) - DATETIME_ZERO;
        String day = dayOf(packed);
        return day + (day.contains("-00") ? " " : "T") + clockOf(packed) + fraction(value, DATETIME_BYTES);
    }

    static String timestamp(byte[] value) {
        long seconds = StoredNumbers.bigEndian(value, 0, Integer.BYTES);
        String fraction = fraction(value, Integer.BYTES);
        return seconds == 0 && fraction.isEmpty()
                ? "0000-00-00 00:00:00"
                : Instant.ofEpochSecond(seconds).toString().replace("Z", fraction + "Z");
    }

    /** All its bytes are one number, counted from the middle of their range. */
    static String time(byte[] value) {
        long signed = StoredNumbers.bigEndian(value, 0, value.length) - (1L << (Byte.SIZE * value.length - 1));
        int fractionBytes = value.length - TIME_BYTES;
        long whole = Math.abs(signed) >> (Byte.SIZE * fractionBytes);
        long part = Math.abs(signed) - (whole << (Byte.SIZE * fractionBytes));
        return (signed < 0 ? "-" : "") + clock(whole) + fraction(part, fractionBytes);
    }

    /** The day of a packed datetime without its fraction. */
    static String dayOf(long packed) {
        long months = packed >> (CLOCK_BITS + 5);
        return day(months / 13, months % 13, (packed >> CLOCK_BITS) & 31);
    }

    static String clockOf(long packed) {
        return clock(packed & ((1 << CLOCK_BITS) - 1));
    }

    static String clock(long packed) {
        return padded(packed >> 12, 2) + ":" + padded((packed >> 6) & 63, 2) + ":" + padded(packed & 63, 2);
    }

    static String padded(long value, int digits) {
        String text = Long.toString(value);
        return "0".repeat(Math.max(0, digits - text.length())) + text;
    }

    private static String fraction(byte[] time, int start) {
        return fraction(StoredNumbers.bigEndian(time, start, time.length - start), time.length - start);
    }

    private static String fraction(long value, int bytes) {
        if (value == 0) {
            return "";
        }
        String digits = padded(value, 2 * bytes);
        int end = digits.length();
        while (digits.charAt(end - 1) == '0') {
            end--;
        }
        return "." + digits.substring(0, end);
    }

    private static String day(long year, long month, long day) {
        return padded(year, 4) + "-" + padded(month, 2) + "-" + padded(day, 2);
    }
}
