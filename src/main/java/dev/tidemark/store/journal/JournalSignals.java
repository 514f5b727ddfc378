package dev.tidemark.store.journal;

import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.springframework.stereotype.Component;

/** Lets the runs and the readers of one instance wake each other. Those of other instances poll. */
@Component
class JournalSignals {
    /** What the runs of this instance ask of one of its readers. */
    static final class Requests {
        final AtomicLong wanted = new AtomicLong();
        final AtomicBoolean lookAgain = new AtomicBoolean();
    }

    private final Map<String, Requests> readers = new ConcurrentHashMap<>();
    private final AtomicReference<CountDownLatch> progress = new AtomicReference<>(new CountDownLatch(1));

    Requests attach(String journal) {
        Requests requests = new Requests();
        readers.put(journal, requests);
        return requests;
    }

    void detach(String journal, Requests requests) {
        readers.remove(journal, requests);
    }

    Optional<Requests> localReader(String journal) {
        return Optional.ofNullable(readers.get(journal));
    }

    /** Opens at any reader's next step. Take it before looking, so that no step falls between. */
    CountDownLatch nextProgress() {
        return Objects.requireNonNull(progress.get());
    }

    void progressed() {
        progress.getAndSet(new CountDownLatch(1)).countDown();
    }
}
