package dev.tidemark.engine.scheduling;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import dev.tidemark.capture.compare.LedgerRekeying;
import dev.tidemark.engine.run.RunSettings;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The work that one instance at a time does for all. */
@Configuration(proxyBeanMethods = false)
public class RecurringWork {
    /** Shorter than the scheduler's polling, so that such a task is due at every poll. */
    private static final Duration AT_EACH_POLL = Duration.ofMillis(500);

    /** A task for any feature to offer as a bean. Its failures are logged without their messages. */
    public static RecurringTask<Void> task(String name, Duration pause, Runnable work) {
        return Tasks.recurring(name, FixedDelay.ofMillis(pause.toMillis()))
                .execute((instance, context) -> Chores.forEach("do", List.of(work), any -> name, Runnable::run));
    }

    @Bean
    RecurringTask<Void> schedulesTask(Dispatcher dispatcher) {
        return task("schedules", AT_EACH_POLL, dispatcher::fireSchedules);
    }

    @Bean
    RecurringTask<Void> takeOverTask(Dispatcher dispatcher) {
        return task("take-over", AT_EACH_POLL, dispatcher::takeOverOrphans);
    }

    @Bean
    RecurringTask<Void> retentionTask(Retention retention, RunSettings settings) {
        return task("retention", settings.upkeepInterval(), retention::sweep);
    }

    @Bean
    RecurringTask<Void> captureUpkeepTask(CaptureUpkeep upkeep, RunSettings settings) {
        return task("capture-upkeep", settings.upkeepInterval(), upkeep::maintainAll);
    }

    @Bean
    RecurringTask<Void> ledgerRekeyingTask(LedgerRekeying rekeying, RunSettings settings) {
        return task("ledger-rekeying", settings.upkeepInterval(), rekeying::rekeyAll);
    }
}
