package dev.tidemark.sink;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.scheduling.RecurringWork;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import java.util.Optional;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/**
 * Sees to it that the tables which a sink keeps for its own use go with their owner, since they hold the source's rows.
 * What is to be dropped is on record first, so a target that is down only delays it.
 */
@Component
class WorkTables {
    private final JdbcClient state;
    private final Sinks sinks;

    private record FormerTarget(long id, String entity, String subscriber, String definitionJson) {}

    WorkTables(JdbcClient state, Sinks sinks) {
        this.state = state;
        this.sinks = sinks;
    }

    /** Remembers a target that is being deleted or redefined. */
    void retire(TargetStore.Stored target) {
        if (sinks.factory(target.definition()).keepsWorkTables()) {
            state.sql("INSERT INTO former_target VALUES (?, ?, ?, false)")
                    .params(target.id().entity(), target.id().subscriber(), Json.write(target.definition()))
                    .update();
        }
    }

    /** Gives up the work tables of all former targets of the subscription. */
    void abandon(SubscriptionId id) {
        state.sql("UPDATE former_target SET purge = true WHERE entity = ? AND subscriber = ?")
                .params(id.entity(), id.subscriber())
                .update();
    }

    /** Drops what the subscription has given up. Returns what is in the way, if anything is. */
    Optional<String> purge(SubscriptionId id) {
        return purge("entity = ? AND subscriber = ?", id.entity(), id.subscriber());
    }

    @Bean
    RecurringTask<Void> workTablesTask(TargetSettings settings) {
        return RecurringWork.task("work-tables", settings.checkInterval(), () -> purge("true"));
    }

    private Optional<String> purge(String condition, Object... values) {
        String obstacle = null;
        for (FormerTarget former : state.sql("SELECT * FROM former_target WHERE purge AND " + condition)
                .params(values)
                .query(FormerTarget.class)
                .list()) {
            TargetDefinition definition = Json.read(former.definitionJson(), TargetDefinition.class);
            try {
                sinks.factory(definition)
                        .dropWorkTables(new SubscriptionId(former.entity(), former.subscriber()), definition);
                state.sql("DELETE FROM former_target WHERE id = ?")
                        .param(former.id())
                        .update();
            } catch (Problem problem) {
                obstacle = problem.detail();
            }
        }
        return Optional.ofNullable(obstacle);
    }
}
