package dev.tidemark.sink;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunEnded;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.scheduling.RecurringWork;
import java.time.Duration;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Service;

/** Decides when runs are applied: at once on the instance that completed one, and whenever a target is due. */
@Service
public class ApplyQueue implements DisposableBean {
    private static final Duration SWEEP = Duration.ofMillis(500);

    private final TargetStore store;
    private final KeyedExecutor<SubscriptionId> turns;

    ApplyQueue(TargetStore store, Applier applier, TargetSettings settings) {
        this.store = store;
        this.turns = new KeyedExecutor<>("target", settings.workers(), applier::catchUp);
    }

    /** The turn ends once all runs that are complete now have been applied, or are held. */
    public KeyedExecutor.Turn request(SubscriptionId id) {
        return turns.request(id);
    }

    /** An empty run changes nothing in a target, so the target is not even asked. */
    @EventListener
    void runEnded(RunEnded event) {
        RunView run = event.run();
        if (run.status() == RunStatus.COMPLETE && (run.rows() > 0 || run.replace())) {
            request(run.subscription());
        }
    }

    @Bean
    RecurringTask<Void> targetsTask() {
        return RecurringWork.task("targets", SWEEP, () -> store.due().forEach(this::request));
    }

    @Override
    public void destroy() {
        turns.close();
    }
}
