package dev.tidemark.sink.postgres.staging;

import com.github.kagkarlsson.scheduler.task.helper.RecurringTask;
import dev.tidemark.engine.scheduling.RecurringWork;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.ApplyQueue;
import dev.tidemark.sink.KeyedExecutor;
import dev.tidemark.sink.TargetSettings;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.annotation.Bean;
import org.springframework.stereotype.Service;

/** Starts and ends an area's cycles. */
@Service
public class Cycles implements DisposableBean {
    /** A replication's thread only waits for runs, which have their own limits. */
    private static final int AREAS_AT_ONCE = 16;

    private final StagingAreas areas;
    private final ApplyQueue applies;
    private final Clock clock;
    private final KeyedExecutor<StagingArea> replications;

    Cycles(StagingAreas areas, CycleReplication replication, ApplyQueue applies, Clock clock) {
        this.areas = areas;
        this.applies = applies;
        this.clock = clock;
        this.replications = new KeyedExecutor<>("cycle", AREAS_AT_ONCE, area -> {
            replication.finish(area);
            return true;
        });
    }

    /** The cycle once it has been replicated, or as it is when the time is up. */
    public Cycle start(StagingArea area, @Nullable String idempotencyKey, Duration patience) {
        Cycle cycle = areas.withLog(area, log -> {
            log.lock();
            return Optional.ofNullable(idempotencyKey)
                    .flatMap(log::findByKey)
                    .filter(known -> known.status() != Cycle.Status.FAILED)
                    .orElseGet(() -> {
                        log.latest().ifPresent(Cycles::requireEnded);
                        return log.start(StagingTable.sourcesOf(areas.tablesOf(area)), idempotencyKey, clock.instant());
                    });
        });
        replications.request(area).await(patience);
        return get(area, cycle.number());
    }

    public Cycle get(StagingArea area, int number) {
        return areas.withLog(area, log -> get(log, number));
    }

    public Cycle complete(StagingArea area, int number) {
        return end(area, number, Cycle.Status.COMPLETE, EnumSet.of(Cycle.Status.OPEN), (session, log) -> {
            Map<String, Long> unprocessed = new HashMap<>();
            for (StagingTable table : areas.tablesOf(area)) {
                unprocessed.put(table.table().name(), table.countUnprocessed(session));
                table.purgeNeverLoaded(session);
            }
            log.complete(number, unprocessed);
        });
    }

    public Cycle fail(StagingArea area, int number) {
        Set<Cycle.Status> live = EnumSet.of(Cycle.Status.REPLICATING, Cycle.Status.OPEN);
        return end(area, number, Cycle.Status.FAILED, live, (session, log) -> log.fail(number, null));
    }

    /** Takes over the replications of instances that have died. */
    @Bean
    RecurringTask<Void> cyclesTask(TargetSettings settings) {
        return RecurringWork.task(
                "cycles", settings.checkInterval(), () -> areas.all().forEach(replications::request));
    }

    @Override
    public void destroy() {
        replications.close();
    }

    private Cycle end(
            StagingArea area,
            int number,
            Cycle.Status outcome,
            Set<Cycle.Status> from,
            BiConsumer<WarehouseSession, CycleLog> ending) {
        Cycle ended = areas.warehouse(area).transaction(session -> {
            CycleLog log = new CycleLog(session, area).lock();
            Cycle.Status status = get(log, number).status();
            if (from.contains(status)) {
                ending.accept(session, log);
            } else if (status != outcome) {
                throw ProblemCode.CONFLICT.because(
                        "Cycle " + number + " is " + status + ", so it cannot become " + outcome + ".");
            }
            return get(log, number);
        });
        areas.tablesOf(area).forEach(table -> applies.request(table.subscribed().id()));
        return ended;
    }

    private static Cycle get(CycleLog log, int number) {
        return log.find(number)
                .orElseThrow(() -> ProblemCode.NOT_FOUND.because("The staging area has no cycle " + number + "."));
    }

    private static void requireEnded(Cycle cycle) {
        if (cycle.status() == Cycle.Status.REPLICATING || cycle.status() == Cycle.Status.OPEN) {
            throw ProblemCode.CONFLICT
                    .because("Cycle " + cycle.number() + " is " + cycle.status() + ". Complete it or fail it first.")
                    .with("cycle", cycle.number());
        }
    }
}
