package dev.tidemark.definition.subscription;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.tidemark.input.Durations;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/** When runs start by themselves: by {@code cron} in a {@code zone}, {@code every} so often, or at each change. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Schedule(
        @Schema(description = "A cron expression of five or six fields. Give one of cron, every and continuous")
        @Nullable
        String cron,

        @Schema(description = "The time zone of cron") @Nullable
        String zone,

        @Schema(description = "The time between runs, such as 5m") @Nullable
        String every,

        @Schema(description = "Whether a run starts at each change") @Nullable
        Boolean continuous) {

    /** A continuous schedule also fires unasked, to retry a failure and to go on where an instance has gone. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(10);

    private static final Duration SHORTEST = Duration.ofSeconds(1);
    private static final Set<String> ANY_DAY = Set.of("*", "?");

    boolean firesOnChange() {
        return Boolean.TRUE.equals(continuous);
    }

    /** The first firing after {@code now}; missed ones are not made up for. Null if there is none. */
    public @Nullable Instant next(Instant now) {
        if (firesOnChange()) {
            return now.plus(LONGEST_SILENCE);
        }
        if (every != null) {
            return now.plus(Durations.parse(every));
        }
        ZonedDateTime next =
                expression(Objects.requireNonNull(cron)).next(now.atZone(ZoneId.of(Objects.requireNonNull(zone))));
        return next == null ? null : next.toInstant();
    }

    public Schedule checked(Instant now) {
        if (firesOnChange() && every == null && cron == null && zone == null) {
            return this;
        }
        if (every != null && cron == null && zone == null && !firesOnChange()) {
            Duration interval = Durations.parse(every);
            if (interval.compareTo(SHORTEST) < 0) {
                throw ProblemCode.INVALID_REQUEST.because("schedule.every must be 1s or more.");
            }
            return new Schedule(null, null, Durations.format(interval), null);
        }
        if (cron == null || every != null || firesOnChange()) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "A schedule has either cron, with an optional zone, or every, or continuous true.");
        }
        Schedule checked = new Schedule(
                String.join(" ", cron.strip().split("\\s+")),
                zone == null ? "UTC" : exactZone(zone.strip()),
                null,
                null);
        if (checked.next(now) == null) {
            throw ProblemCode.INVALID_REQUEST.because("schedule.cron names a day that never comes.");
        }
        return checked;
    }

    private static CronExpression expression(String cron) {
        String[] fields = cron.split(" ");
        boolean unix = fields.length == 5;
        if (unix && !ANY_DAY.contains(fields[2]) && !ANY_DAY.contains(fields[4])) {
            throw ProblemCode.INVALID_REQUEST.because("schedule.cron limits both the day of the month and of the week,"
                    + " which Unix reads as either and others as both. Limit one, or write six fields to mean both.");
        }
        try {
            return CronExpression.parse(unix ? "0 " + cron : cron);
        } catch (IllegalArgumentException e) {
            throw ProblemCode.INVALID_REQUEST.because("schedule.cron cannot be read: " + e.getMessage());
        }
    }

    private static String exactZone(String typed) {
        try {
            return ZoneId.of(Names.find("zone", typed, ZoneId.getAvailableZoneIds())
                            .orElse(typed))
                    .getId();
        } catch (DateTimeException e) {
            throw ProblemCode.INVALID_REQUEST.because("schedule.zone is unknown. Write it like UTC or Europe/Berlin.");
        }
    }
}
