package dev.tidemark.capture.trigger.postgres;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import dev.tidemark.source.postgres.PostgresSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Looks after the logs that no subscription does. */
@Component
class Sweeper {

    private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);
    private static final int MINUTES_BETWEEN = 5;

    private final Sources sources;
    private final TriggerSettings settings;

    Sweeper(Sources sources, TriggerSettings settings) {
        this.sources = sources;
        this.settings = settings;
    }

    @Bean
    static RecurringTask<Void> unheldLogsTask(Sweeper sweeper) {
        return Tasks.recurring("unheld-postgres-logs", FixedDelay.ofMinutes(MINUTES_BETWEEN))
                .execute((instance, context) -> sweeper.sources.all().forEach(sweeper::sweep));
    }

    void sweep(Source source) {
        if (!(source instanceof PostgresSource postgres)) {
            return;
        }
        try {
            postgres.call(connection -> {
                new PostgresLogMaintenance(connection, source, settings).sweep();
                return true;
            });
        } catch (RuntimeException e) {
            Problem problem = Failures.explain(e);
            if (!problem.code().retryable()) {
                LOG.warn("Cannot prune the unheld change logs in '{}': {}", source.name(), problem.detail());
            }
        }
    }
}
