package dev.tidemark.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class StageTest {
    private final Queue<Runnable> due = new ArrayDeque<>();
    private final List<String> done = new ArrayList<>();
    private final Stage stage = new Stage(due::add, 3);

    @Test
    void aStepBeginsOnlyWhenTheOneBeforeHasEnded() {
        stage.submit(1, () -> done.add("first"));
        stage.submit(1, () -> done.add("second"));

        assertThat(due).hasSize(1);
        due.remove().run();
        due.remove().run();
        stage.drain();

        assertThat(done).containsExactly("first", "second");
    }

    @Test
    void aFailureSkipsTheRestAndGivesTheRoomBack() {
        RuntimeException failure = new IllegalStateException();
        stage.submit(1, () -> {
            throw failure;
        });
        stage.submit(2, () -> done.add("skipped"));
        stage.afterwards(() -> done.add("released"));

        due.remove().run();

        assertThatThrownBy(() -> stage.submit(100, () -> done.add("late"))).isSameAs(failure);
        assertThatThrownBy(stage::drain).isSameAs(failure);
        stage.settle();
        assertThat(due).isEmpty();
        assertThat(done).containsExactly("released");
    }
}
