package dev.tidemark.observability.monitor;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes figures for people. Templates call it as {@code format}. */
public record DisplayFormat(Instant now) {
    private static final String NOTHING = "–";
    private static final List<String> BYTE_UNITS = List.of("B", "KB", "MB", "GB", "TB", "PB");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    public String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    public String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** Counts in powers of 1024, as the settings do. */
    public String bytes(long bytes) {
        int unit = 0;
        double size = (double) bytes;
        while (size >= 1024 && unit < BYTE_UNITS.size() - 1) {
            size /= 1024;
            unit++;
        }
        return String.format(Locale.ROOT, unit == 0 || size >= 10 ? "%.0f %s" : "%.1f %s", size, BYTE_UNITS.get(unit));
    }

    /** Rounds a duration down to its largest units. */
    public String span(Duration span) {
        if (span.toDays() > 0) {
            return span.toDays() + " d " + span.toHoursPart() + " h";
        }
        if (span.toHours() > 0) {
            return span.toHours() + " h " + span.toMinutesPart() + " min";
        }
        return span.toMinutes() > 0 ? span.toMinutes() + " min" : span.toSeconds() + " s";
    }

    /** How long something took, or has taken so far. */
    public String took(@Nullable Instant start, @Nullable Instant end) {
        if (start == null) {
            return NOTHING;
        }
        Duration took = Duration.between(start, Objects.requireNonNullElse(end, now));
        if (took.toSeconds() < 10) {
            return String.format(Locale.ROOT, "%.2f s", Math.max(0, took.toMillis()) / 1000.0);
        }
        return took.toMinutes() < 10 ? took.toSeconds() + " s" : span(took);
    }

    public String relative(@Nullable Instant time) {
        if (time == null) {
            return NOTHING;
        }
        String span = span(Duration.between(time, now).abs());
        return time.isAfter(now) ? "in " + span : span + " ago";
    }

    public String time(@Nullable Instant time) {
        return time == null ? NOTHING : TIME.format(time);
    }
}
