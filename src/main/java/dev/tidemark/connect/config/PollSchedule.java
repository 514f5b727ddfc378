package dev.tidemark.connect.config;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** When to ask for a run. */
public sealed interface PollSchedule {

    /** Gives the time of a starting task's first request, from the start of the subscription's newest run. */
    Instant first(Optional<Instant> newestRun);

    Instant after(Instant asked);

    record Every(Duration interval) implements PollSchedule {
        @Override
        public Instant first(Optional<Instant> newestRun) {
            return Instant.MIN;
        }

        @Override
        public Instant after(Instant asked) {
            return asked.plus(interval);
        }
    }

    record Cron(ExecutionTime times, ZoneId zone) implements PollSchedule {
        private static final CronParser PARSER =
                new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.SPRING53));

        /** Takes six fields, or five without the seconds. */
        static Cron parse(String expression, ZoneId zone) {
            String whole = expression.split("\\s+").length == 5 ? "0 " + expression : expression;
            Cron cron = new Cron(ExecutionTime.forCron(PARSER.parse(whole)), zone);
            if (cron.after(Instant.now()).equals(Instant.MAX)) {
                throw new IllegalArgumentException("That time never comes.");
            }
            return cron;
        }

        /** A time that passed while the task was down is made up for, once. */
        @Override
        public Instant first(Optional<Instant> newestRun) {
            return after(newestRun.orElseGet(Instant::now));
        }

        @Override
        public Instant after(Instant asked) {
            return times.nextExecution(asked.truncatedTo(ChronoUnit.SECONDS).atZone(zone))
                    .map(ZonedDateTime::toInstant)
                    .orElse(Instant.MAX);
        }
    }
}
