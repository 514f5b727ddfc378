package dev.tidemark.input;

import dev.tidemark.problem.ProblemCode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A day or a time as a user typed it: ISO 8601 with {@code T} or a space, or SAP's digits. */
public record Moment(
        LocalDate day, @Nullable LocalTime time, @Nullable ZoneOffset offset) {
    private static final DateTimeFormatter ISO = strict(new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z"));
    private static final DateTimeFormatter SAP = strict(new DateTimeFormatterBuilder()
            .appendValue(ChronoField.YEAR, 4)
            .appendPattern("MMdd")
            .optionalStart()
            .appendPattern("HHmmss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true));

    /** Empty if the text is neither spelling. */
    public static Optional<Moment> read(String typed) {
        String text = typed.strip().replaceFirst(" ", "T");
        try {
            TemporalAccessor parsed = (text.contains("-") ? ISO : SAP).parse(text);
            return Optional.of(new Moment(
                    LocalDate.from(parsed),
                    parsed.query(TemporalQueries.localTime()),
                    parsed.query(TemporalQueries.offset())));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    public static Moment parse(String what, String typed) {
        return read(typed)
                .orElseThrow(() -> ProblemCode.INVALID_REQUEST.because(what
                        + " is no date or time. Write it like 2006-08-04, 2006-08-04T11:30:00Z or 20060804113000."));
    }

    public LocalDateTime local() {
        return day.atTime(time == null ? LocalTime.MIDNIGHT : time);
    }

    /** The given zone counts only where the user typed no offset. */
    public Instant instant(ZoneId zone) {
        return local().atZone(offset == null ? zone : offset).toInstant();
    }

    private static DateTimeFormatter strict(DateTimeFormatterBuilder builder) {
        return builder.toFormatter(Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);
    }
}
