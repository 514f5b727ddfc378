package dev.tidemark.format;

import java.time.DateTimeException;
import java.time.LocalDate;

/** Days and microseconds from ISO 8601, several times faster than a formatter. What does not fit throws. */
public final class IsoTimes {
    private static final long MICROS_A_DAY = 86_400_000_000L;
    private static final int MICRO_DIGITS = 6;

    private IsoTimes() {}

    /** The infinities become the largest number and its negative, as DuckDB writes and reads them. */
    public static int epochDay(String date) {
        return switch (date) {
            case "infinity" -> Integer.MAX_VALUE;
            case "-infinity" -> -Integer.MAX_VALUE;
            default -> Math.toIntExact(epochDay(date, date.length()));
        };
    }

    public static long epochMicros(String timestamp) {
        if (timestamp.endsWith("infinity")) {
            return timestamp.startsWith("-") ? -Long.MAX_VALUE : Long.MAX_VALUE;
        }
        int time = timestamp.indexOf('T');
        int end = timestamp.length() - (timestamp.endsWith("Z") ? 1 : 0);
        return Math.addExact(
                Math.multiplyExact(epochDay(timestamp, time), MICROS_A_DAY), microsOfDay(timestamp, time + 1, end));
    }

    public static long microsOfDay(String time) {
        return microsOfDay(time, 0, time.length());
    }

    private static long epochDay(String text, int end) {
        if (end < "0000-00-00".length()) {
            throw new DateTimeException("No date");
        }
        return LocalDate.of(
                        Integer.parseInt(text, 0, end - 6, 10),
                        Integer.parseUnsignedInt(text, end - 5, end - 3, 10),
                        Integer.parseUnsignedInt(text, end - 2, end, 10))
                .toEpochDay();
    }

    private static long microsOfDay(String text, int from, int to) {
        if (to - from < "00:00:00".length() || text.charAt(from + 2) != ':') {
            throw new DateTimeException("No time of day");
        }
        long micros = Integer.parseUnsignedInt(text, from, from + 2, 10) * 3600L
                + Integer.parseUnsignedInt(text, from + 3, from + 5, 10) * 60L
                + Integer.parseUnsignedInt(text, from + 6, from + 8, 10);
        int fraction = from + "00:00:00.".length();
        for (int at = fraction; at < fraction + MICRO_DIGITS; at++) {
            micros = micros * 10 + (at < to ? Integer.parseUnsignedInt(text, at, at + 1, 10) : 0);
        }
        boolean finer = to > fraction + MICRO_DIGITS && Long.parseLong(text, fraction + MICRO_DIGITS, to, 10) != 0;
        if (finer || micros > MICROS_A_DAY) {
            throw new DateTimeException("No microsecond of a day");
        }
        return micros;
    }
}
