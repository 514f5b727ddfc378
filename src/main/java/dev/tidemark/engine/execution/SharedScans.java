package dev.tidemark.engine.execution;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.engine.run.RunSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Lets loads of one entity that start together on this instance read the source once. One leads, and the others ride
 * along. A leader opens its snapshot only after its riders have opened theirs, so no rider gets rows that are older than
 * its own would be. A load that starts alone waits for nobody.
 */
@Component
class SharedScans {
    /** Later than every moment. */
    private static final long NOT_YET = Long.MAX_VALUE;

    /** The longest that a load waits for others, before its snapshot and again before its first row. */
    private final Duration patience;

    private final List<Ticket> tickets = new ArrayList<>();

    /** A logical clock, which puts the openings and arrivals of all tickets in one order. */
    private long moment;

    SharedScans(RunSettings settings) {
        patience = settings.shareWait();
    }

    /** For a load that is about to be planned. */
    synchronized Ticket announce(CapturedEntity entity) {
        Ticket ticket = new Ticket(entity);
        tickets.add(ticket);
        return ticket;
    }

    /** A ticket that neither waits nor is waited for. */
    Ticket none() {
        return new Ticket(null);
    }

    private void awaitWhile(BooleanSupplier condition) {
        long deadline = System.nanoTime() + patience.toNanos();
        try {
            for (long left = patience.toNanos();
                    left > 0 && condition.getAsBoolean();
                    left = deadline - System.nanoTime()) {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** One load on its way from its plan to its first row. */
    final class Ticket implements AutoCloseable {
        private final @Nullable CapturedEntity entity;
        private long opened = NOT_YET;
        private long arrived = NOT_YET;
        private @Nullable Object terms;
        private @Nullable Rider rider;
        private boolean taken;

        private Ticket(@Nullable CapturedEntity entity) {
            this.entity = entity;
        }

        /** Comes before the snapshot is opened. The last to be planned lets the others open theirs first. */
        void beforeSnapshot() {
            synchronized (SharedScans.this) {
                if (others().noneMatch(other -> other.opened == NOT_YET)) {
                    awaitWhile(() -> others().anyMatch(other -> other.opened != NOT_YET && other.arrived == NOT_YET));
                }
                opened = ++moment;
                SharedScans.this.notifyAll();
            }
        }

        /**
         * Comes before the first row, and waits for those that may yet lead this load.
         *
         * @param scanTerms equal for loads that would store the same bytes
         * @return those for whom this load reads; empty if it has become a rider itself
         */
        Optional<List<Rider>> arrive(Object scanTerms, Rider self) {
            synchronized (SharedScans.this) {
                terms = scanTerms;
                rider = self;
                arrived = ++moment;
                SharedScans.this.notifyAll();
                awaitWhile(() -> others().anyMatch(other -> other.opened > arrived));
                if (taken) {
                    return Optional.empty();
                }
                List<Ticket> led = others().filter(other -> other.arrived < opened && scanTerms.equals(other.terms))
                        .toList();
                led.forEach(other -> other.taken = true);
                tickets.removeAll(led);
                close();
                return Optional.of(led.stream()
                        .flatMap(other -> Stream.ofNullable(other.rider))
                        .toList());
            }
        }

        @Override
        public void close() {
            synchronized (SharedScans.this) {
                if (tickets.remove(this)) {
                    SharedScans.this.notifyAll();
                }
            }
        }

        private Stream<Ticket> others() {
            return entity != null && tickets.contains(this)
                    ? tickets.stream().filter(other -> other != this && entity.equals(other.entity))
                    : Stream.empty();
        }
    }
}
