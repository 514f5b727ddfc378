package dev.tidemark.source.standard;

import dev.tidemark.rows.JsonBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Days and times between a driver and JSON, untouched by the JVM's zone. A driver that lacks {@code java.time} is
 * given a calendar in UTC, where no hour is skipped.
 */
final class JdbcTimes {
    private @Nullable Calendar legacy;

    private interface Getter {
        java.util.@Nullable Date get(Calendar calendar) throws SQLException;
    }

    @Nullable
    LocalDate date(ResultSet row, int index) throws SQLException {
        return read(row, index, LocalDate.class, utc -> row.getDate(index, utc), LocalDateTime::toLocalDate);
    }

    @Nullable
    LocalTime time(ResultSet row, int index) throws SQLException {
        return read(row, index, LocalTime.class, utc -> row.getTime(index, utc), LocalDateTime::toLocalTime);
    }

    @Nullable
    LocalDateTime timestamp(ResultSet row, int index) throws SQLException {
        return read(row, index, LocalDateTime.class, utc -> row.getTimestamp(index, utc), Function.identity());
    }

    @SuppressWarnings("JavaUtilDate")
    private <T> @Nullable T read(
            ResultSet row, int index, Class<T> type, Getter getter, Function<LocalDateTime, T> part)
            throws SQLException {
        if (legacy == null) {
            try {
                return row.getObject(index, type);
            } catch (SQLException | AbstractMethodError e) {
                legacy = utc();
            }
        }
        java.util.Date value = getter.get(legacy);
        if (value == null) {
            return null;
        }
        Instant instant = value instanceof Timestamp exact ? exact.toInstant() : Instant.ofEpochMilli(value.getTime());
        return part.apply(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
    }

    /** @param value a {@link LocalDate}, a {@link LocalTime} or a {@link LocalDateTime} */
    static void bind(PreparedStatement statement, int index, Object value) throws SQLException {
        try {
            statement.setObject(index, value);
        } catch (SQLException e) {
            if (value instanceof LocalDate day) {
                statement.setDate(
                        index, new java.sql.Date(instant(day.atStartOfDay()).toEpochMilli()), utc());
            } else if (value instanceof LocalTime time) {
                statement.setTime(
                        index,
                        new java.sql.Time(instant(time.atDate(LocalDate.EPOCH)).toEpochMilli()),
                        utc());
            } else {
                statement.setTimestamp(index, Timestamp.from(instant((LocalDateTime) value)), utc());
            }
        }
    }

    static void put(@Nullable LocalDate day, JsonBuffer out) {
        if (day != null) {
            out.put('"');
            putDay(day, out);
            out.put('"');
        }
    }

    static void put(@Nullable LocalTime time, JsonBuffer out) {
        if (time != null) {
            out.put('"');
            putTime(time, out);
            out.put('"');
        }
    }

    static void put(@Nullable LocalDateTime moment, JsonBuffer out) {
        if (moment != null) {
            open(moment, out);
            out.put('"');
        }
    }

    static void put(@Nullable OffsetDateTime moment, JsonBuffer out) {
        if (moment != null) {
            open(moment.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), out);
            out.put('Z');
            out.put('"');
        }
    }

    private static void open(LocalDateTime moment, JsonBuffer out) {
        out.put('"');
        putDay(moment.toLocalDate(), out);
        out.put('T');
        putTime(moment.toLocalTime(), out);
    }

    private static void putDay(LocalDate day, JsonBuffer out) {
        out.put(day.toString().getBytes(StandardCharsets.ISO_8859_1));
    }

    private static void putTime(LocalTime time, JsonBuffer out) {
        putTwoDigits(time.getHour(), out);
        out.put(':');
        putTwoDigits(time.getMinute(), out);
        out.put(':');
        putTwoDigits(time.getSecond(), out);
        int rest = time.getNano();
        if (rest > 0) {
            out.put('.');
        }
        for (int unit = 100_000_000; rest > 0; unit /= 10) {
            out.put((char) ('0' + rest / unit));
            rest %= unit;
        }
    }

    private static void putTwoDigits(int value, JsonBuffer out) {
        out.put((char) ('0' + value / 10));
        out.put((char) ('0' + value % 10));
    }

    private static Instant instant(LocalDateTime moment) {
        return moment.toInstant(ZoneOffset.UTC);
    }

    /** Gregorian also before 1582, as SQL's dates are. */
    private static Calendar utc() {
        return GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
    }
}
