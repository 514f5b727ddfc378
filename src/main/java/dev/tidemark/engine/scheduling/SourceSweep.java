package dev.tidemark.engine.scheduling;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.github.kagkarlsson.scheduler.task.schedule.FixedDelay;
import dev.tidemark.capture.Captures;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Component;

/** Has the captures look after the change logs that no subscription of this installation reads. */
@Component
class SourceSweep {
    private static final Logger LOG = LoggerFactory.getLogger(SourceSweep.class);
    private static final int MINUTES_BETWEEN = 5;

    /** State databases have the task under this name, though it serves every vendor. */
    private static final String TASK = "unheld-postgres-logs";

    private final Sources sources;
    private final Captures captures;
    private final Installation installation;

    SourceSweep(Sources sources, Captures captures, Installation installation) {
        this.sources = sources;
        this.captures = captures;
        this.installation = installation;
    }

    @Bean
    static RecurringTask<Void> sourceSweepTask(SourceSweep sweep) {
        return Tasks.recurring(TASK, FixedDelay.ofMinutes(MINUTES_BETWEEN))
                .execute((instance, context) -> sweep.sources.all().forEach(sweep::sweep));
    }

    private void sweep(Source source) {
        try {
            captures.sweep(source, installation.predecessors());
        } catch (RuntimeException e) {
            Problem problem = Failures.explain(e);
            if (!problem.code().retryable()) {
                LOG.warn("Cannot prune the unread change logs in '{}': {}", source.name(), problem.detail());
            }
        }
    }
}
