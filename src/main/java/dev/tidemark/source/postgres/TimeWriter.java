package dev.tidemark.source.postgres;

import dev.tidemark.rows.Digits;
import dev.tidemark.rows.JsonBuffer;

/** Writes PostgreSQL's days and microseconds since 2000 in ISO 8601, where the year 0000 is 1 BC. */
final class TimeWriter {
    private static final long MICROS_A_DAY = 86_400_000_000L;
    private static final long QUARTERS_A_CENTURY = 146_097;
    private static final int QUARTERS_A_YEAR = 1461;

    /** From 0000-03-01: with years that start in March, the leap day is the last of its year. */
    private static final int DAYS_BEFORE_2000 = 730_425;

    private static final long DASHES = Digits.word("\0\0\0\0-\0\0-");
    private static final long COLONS = Digits.word("\0\0:\0\0:");

    private TimeWriter() {}

    static void date(int days, JsonBuffer out) {
        if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
            out.putString(days > 0 ? "infinity" : "-infinity");
            return;
        }
        out.put('"');
        day(days, out);
        out.put('"');
    }

    static void time(long micros, JsonBuffer out) {
        out.put('"');
        timeOfDay(micros, out);
        out.put('"');
    }

    static void timestamp(long micros, boolean utc, JsonBuffer out) {
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            out.putString(micros > 0 ? "infinity" : "-infinity");
            return;
        }
        long days = Math.floorDiv(micros, MICROS_A_DAY);
        out.put('"');
        day(days, out);
        out.put('T');
        timeOfDay(micros - days * MICROS_A_DAY, out);
        if (utc) {
            out.put('Z');
        }
        out.put('"');
    }

    private static void day(long since2000, JsonBuffer out) {
        // Counted in quarters of a day, a mean century and a mean year are whole numbers.
        long quarters = 4 * (since2000 + DAYS_BEFORE_2000) + 3;
        long century = Math.floorDiv(quarters, QUARTERS_A_CENTURY);
        int ofCentury = (int) (quarters - century * QUARTERS_A_CENTURY) | 3;
        int ofYear = (ofCentury % QUARTERS_A_YEAR) >> 2;
        int fromMarch = (5 * ofYear + 2) / 153;
        // 1 in January and February, which belong to the next calendar year.
        int carry = fromMarch / 10;
        int year = (int) century * 100 + ofCentury / QUARTERS_A_YEAR + carry;
        if (year < 0 || year > 9999) {
            year = signAndTenThousands(year, out);
        }
        out.putWord(Digits.four(year) | DASHES | (Digits.two(fromMarch + 3 - 12 * carry) << 40), 8);
        out.putWord(Digits.two(ofYear - (153 * fromMarch + 2) / 5 + 1), 2);
    }

    /** Returns the last four digits, which are still to be written. */
    private static int signAndTenThousands(int year, JsonBuffer out) {
        int digits = Math.abs(year);
        out.put(year < 0 ? '-' : '+');
        if (digits > 9999) {
            out.putLong(digits / 10_000);
        }
        return digits % 10_000;
    }

    private static void timeOfDay(long micros, JsonBuffer out) {
        int seconds = (int) (micros / 1_000_000);
        int fraction = (int) (micros - seconds * 1_000_000L);
        int minutes = seconds / 60;
        out.putWord(
                Digits.two(minutes / 60) | COLONS | (Digits.two(minutes % 60) << 24) | (Digits.two(seconds % 60) << 48),
                8);
        if (fraction != 0) {
            long places = Digits.eight(fraction * 100);
            out.putWord('.' | (places << 8), 1 + 8 - Digits.trailingZeros(places));
        }
    }
}
