package dev.tidemark.source.postgres;

import dev.tidemark.rows.JsonBuffer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes PostgreSQL's days and microseconds since 2000 in ISO 8601, where the year 0000 is 1 BC. */
final class TimeWriter {
    private static final long MICROS_A_DAY = 86_400_000_000L;
    private static final int DAYS_IN_400_YEARS = 146_097;

    /** From 0000-03-01: with years that start in March, the leap day is the last of its year. */
    private static final int DAYS_BEFORE_2000 = 730_425;

    private static final byte[] PAIRS = ValueWriter.ascii(IntStream.range(100, 200)
            .mapToObj(n -> Integer.toString(n).substring(1))
            .collect(Collectors.joining()));

    private final byte[] text = new byte[40];

    static void twoDigits(int value, byte[] text, int at) {
        text[at] = PAIRS[2 * value];
        text[at + 1] = PAIRS[2 * value + 1];
    }

    void date(int days, JsonBuffer out) {
        if (days == Integer.MAX_VALUE || days == Integer.MIN_VALUE) {
            out.putString(days > 0 ? "infinity" : "-infinity");
        } else {
            quoted(day(days), out);
        }
    }

    void time(long micros, JsonBuffer out) {
        quoted(timeOfDay(micros, 1), out);
    }

    void timestamp(long micros, boolean utc, JsonBuffer out) {
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            out.putString(micros > 0 ? "infinity" : "-infinity");
            return;
        }
        long days = Math.floorDiv(micros, MICROS_A_DAY);
        int end = day(days);
        text[end] = 'T';
        end = timeOfDay(micros - days * MICROS_A_DAY, end + 1);
        if (utc) {
            text[end++] = 'Z';
        }
        quoted(end, out);
    }

    private void quoted(int end, JsonBuffer out) {
        text[0] = '"';
        text[end] = '"';
        out.put(text, 0, end + 1);
    }

    private int day(long since2000) {
        long days = since2000 + DAYS_BEFORE_2000;
        long era = Math.floorDiv(days, DAYS_IN_400_YEARS);
        int ofEra = (int) (days - era * DAYS_IN_400_YEARS);
        int yearOfEra = (ofEra - ofEra / 1460 + ofEra / 36_524 - ofEra / 146_096) / 365;
        int ofYear = ofEra - (365 * yearOfEra + yearOfEra / 4 - yearOfEra / 100);
        int fromMarch = (5 * ofYear + 2) / 153;
        int at = year((int) era * 400 + yearOfEra + (fromMarch < 10 ? 0 : 1));
        text[at] = '-';
        twoDigits(fromMarch < 10 ? fromMarch + 3 : fromMarch - 9, text, at + 1);
        text[at + 3] = '-';
        twoDigits(ofYear - (153 * fromMarch + 2) / 5 + 1, text, at + 4);
        return at + 6;
    }

    private int year(int year) {
        int at = 1;
        int digits = Math.abs(year);
        if (year < 0 || year > 9999) {
            text[at++] = (byte) (year < 0 ? '-' : '+');
            for (int unit = 1_000_000; unit >= 10_000; unit /= 10) {
                if (digits >= unit) {
                    text[at++] = (byte) ('0' + digits / unit % 10);
                }
            }
        }
        twoDigits(digits / 100 % 100, text, at);
        twoDigits(digits % 100, text, at + 2);
        return at + 4;
    }

    private int timeOfDay(long micros, int at) {
        int seconds = (int) (micros / 1_000_000);
        int fraction = (int) (micros - seconds * 1_000_000L);
        twoDigits(seconds / 3600, text, at);
        text[at + 2] = ':';
        twoDigits(seconds / 60 % 60, text, at + 3);
        text[at + 5] = ':';
        twoDigits(seconds % 60, text, at + 6);
        if (fraction == 0) {
            return at + 8;
        }
        text[at + 8] = '.';
        twoDigits(fraction / 10_000, text, at + 9);
        twoDigits(fraction / 100 % 100, text, at + 11);
        twoDigits(fraction % 100, text, at + 13);
        int end = at + 15;
        while (text[end - 1] == '0') {
            end--;
        }
        return end;
    }
}
