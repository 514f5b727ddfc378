package dev.tidemark.benchmark;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

final class ParallelScenario implements Scenario {
    private static final int READERS = 8;

    @Override
    public String description() {
        return READERS + " initial loads at once, against one";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Service service = lab.service(lab.orders(lab.rows()));
        service.entity("orders", "orders", Deltas.TRIGGER);
        ExecutorService threads = Executors.newFixedThreadPool(READERS);
        lab.closeLater(threads::shutdownNow);
        Contender together = Contender.of(READERS + " subscriptions", READERS * lab.rows(), round -> {
            Callable<?> load =
                    () -> service.load("", "orders", lab.rows()).work().run(round);
            for (Future<?> done : threads.invokeAll(Collections.nCopies(READERS, load::call))) {
                done.get();
            }
        });
        lab.race(
                "Initial load",
                service.load("1 subscription", "orders", lab.rows()),
                together.in(service.process()).alreadyWarm());
    }
}
