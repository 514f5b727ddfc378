package dev.tidemark.format;

import java.time.DateTimeException;
import java.time.LocalDate;

/**
 * Days and microseconds from JSON strings in ISO 8601, quotes included, many times faster than a formatter. What does not
 * fit throws. The infinities become the largest number and its negative, as DuckDB writes and reads them.
 */
public final class IsoTimes {
    private static final long MICROS_A_DAY = 86_400_000_000L;
    private static final int MICRO_DIGITS = 6;
    private static final int DATE_LENGTH = "0000-00-00".length();

    private IsoTimes() {}

    public static boolean isInfinite(byte[] json, int from, int to) {
        return to - from > 2
                && json[to - 2] == 'y'
                && JsonBytes.ascii(json, from, to).matches("-?infinity");
    }

    public static int epochDay(byte[] json, int from, int to) {
        if (isInfinite(json, from, to)) {
            return json[from + 1] == '-' ? -Integer.MAX_VALUE : Integer.MAX_VALUE;
        }
        return Math.toIntExact(days(json, from + 1, to - 1));
    }

    public static long epochMicros(byte[] json, int from, int to) {
        if (isInfinite(json, from, to)) {
            return json[from + 1] == '-' ? -Long.MAX_VALUE : Long.MAX_VALUE;
        }
        int time = Words.find(json, from + 1 + DATE_LENGTH, to - 1, 'T', 'T');
        long days = days(json, from + 1, time);
        int end = json[to - 2] == 'Z' ? to - 2 : to - 1;
        return Math.addExact(Math.multiplyExact(days, MICROS_A_DAY), micros(json, time + 1, end));
    }

    public static long microsOfDay(byte[] json, int from, int to) {
        return micros(json, from + 1, to - 1);
    }

    private static long days(byte[] text, int from, int to) {
        if (to - from < DATE_LENGTH) {
            throw new DateTimeException("No date");
        }
        int year = Math.toIntExact(JsonNumbers.integer(text, from, to - "-00-00".length()));
        return LocalDate.of(year, twoDigits(text, to - 5), twoDigits(text, to - 2))
                .toEpochDay();
    }

    private static long micros(byte[] text, int from, int to) {
        int point = from + "00:00:00".length();
        if (to < point
                || text[from + 2] != ':'
                || text[from + 3] > '5'
                || text[from + 6] > '5'
                || (to > point && text[point] != '.')) {
            throw new DateTimeException("No time of day");
        }
        long micros = twoDigits(text, from) * 3600L + twoDigits(text, from + 3) * 60L + twoDigits(text, from + 6);
        int fraction = point + 1;
        for (int at = fraction; at < fraction + MICRO_DIGITS; at++) {
            micros = micros * 10 + (at < to ? digit(text, at) : 0);
        }
        boolean finer = false;
        for (int at = fraction + MICRO_DIGITS; at < to; at++) {
            finer |= text[at] != '0';
        }
        if (finer || micros > MICROS_A_DAY) {
            throw new DateTimeException("No microsecond of a day");
        }
        return micros;
    }

    private static int twoDigits(byte[] text, int at) {
        return digit(text, at) * 10 + digit(text, at + 1);
    }

    private static int digit(byte[] text, int at) {
        int digit = text[at] - '0';
        if (digit < 0 || digit > 9) {
            throw new DateTimeException("No digit");
        }
        return digit;
    }
}
