package dev.tidemark.sink;

import dev.tidemark.definition.entity.MasksChanged;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.RunNumbers;
import java.util.List;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Has targets forget what a new mask hides. A load would miss appended rows, deleted rows and active versions. */
@Component
class MaskErasure {
    private final TargetStore store;
    private final Subscriptions subscriptions;
    private final RunNumbers numbers;

    MaskErasure(TargetStore store, Subscriptions subscriptions, RunNumbers numbers) {
        this.store = store;
        this.subscriptions = subscriptions;
        this.numbers = numbers;
    }

    @EventListener
    void masksChanged(MasksChanged change) {
        List<String> columns = change.after().keySet().stream()
                .filter(column -> change.after().get(column) != change.before().get(column))
                .toList();
        for (TargetStore.Stored target : store.ofEntity(change.entity())) {
            // No run starts under this lock, and those that are open are cancelled in the same transaction.
            subscriptions
                    .lockIfPresent(target.id())
                    .ifPresent(locked -> store.requestErasure(target, columns, numbers.last(target.id())));
        }
    }
}
