package dev.tidemark.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.engine.run.RunSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

@Timeout(60)
class SharedScansTest {
    private static final Optional<List<Rider>> ALONE = Optional.of(List.of());

    private final SharedScans scans = waiting("1d");

    @Test
    void aLoadWaitsForNoOtherEntity() {
        scans.announce(entity("customers"));
        SharedScans.Ticket load = scans.announce(entity("orders"));

        load.beforeSnapshot();

        assertThat(load.arrive("terms", rider())).isEqualTo(ALONE);
    }

    @Test
    void theLastToBePlannedOpensItsSnapshotLastAndLeads() throws Exception {
        SharedScans.Ticket first = scans.announce(entity("orders"));
        SharedScans.Ticket last = scans.announce(entity("orders"));
        Rider rider = rider();
        first.beforeSnapshot();
        Future<Optional<List<Rider>>> leading = blocked(() -> {
            last.beforeSnapshot();
            return last.arrive("terms", rider());
        });

        assertThat(first.arrive("terms", rider)).isEmpty();
        assertThat(leading.get()).contains(List.of(rider));
    }

    @Test
    void aSnapshotThatMayBeOlderThanALoadsOwnDoesNotServeIt() throws Exception {
        SharedScans.Ticket one = scans.announce(entity("orders"));
        SharedScans.Ticket other = scans.announce(entity("orders"));
        SharedScans.Ticket neverPlanned = scans.announce(entity("orders"));
        one.beforeSnapshot();
        other.beforeSnapshot();
        Future<Optional<List<Rider>>> ofOne = blocked(() -> one.arrive("terms", rider()));
        Future<Optional<List<Rider>>> ofOther = blocked(() -> other.arrive("terms", rider()));

        neverPlanned.close();

        assertThat(ofOne.get()).isEqualTo(ALONE);
        assertThat(ofOther.get()).isEqualTo(ALONE);
    }

    @Test
    void loadsWithOtherTermsReadForThemselves() throws Exception {
        SharedScans.Ticket first = scans.announce(entity("orders"));
        SharedScans.Ticket last = scans.announce(entity("orders"));
        first.beforeSnapshot();
        Future<Optional<List<Rider>>> ofFirst = blocked(() -> first.arrive("some rows", rider()));
        last.beforeSnapshot();

        assertThat(last.arrive("other rows", rider())).isEqualTo(ALONE);
        assertThat(ofFirst.get()).isEqualTo(ALONE);
    }

    @Test
    void nobodyWaitsForEverForALoadThatHangs() {
        SharedScans hasty = waiting("10ms");
        hasty.announce(entity("orders")).beforeSnapshot();
        SharedScans.Ticket load = hasty.announce(entity("orders"));
        load.beforeSnapshot();
        hasty.announce(entity("orders"));

        assertThat(load.arrive("terms", rider())).isEqualTo(ALONE);
    }

    /** Starts the call, and returns once it waits. */
    private static <T> Future<T> blocked(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        await().pollInterval(Duration.ofMillis(5)).until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        return task;
    }

    private static SharedScans waiting(String patience) {
        return new SharedScans(new Binder(new MapConfigurationPropertySource(Map.of("runs.share-wait", patience)))
                .bindOrCreate("runs", RunSettings.class));
    }

    private static CapturedEntity entity(String name) {
        return new CapturedEntity("installation", name, null, null, List.of("id"), null);
    }

    private static Rider rider() {
        return new Rider(null, new AtomicInteger());
    }
}
