package dev.tidemark.sink.iceberg;

import dev.tidemark.definition.installation.Installation;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Ancestry;
import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.TargetSettings;
import dev.tidemark.sink.iceberg.lake.Lake;
import dev.tidemark.sink.iceberg.lake.TableRegistry;
import dev.tidemark.sink.iceberg.lake.TableSigns;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.TableIdentifier;
import org.springframework.stereotype.Service;

/** The connections that Iceberg targets may write to, and the way to their tables. */
@Service
public class Lakes {
    private final Sources sources;
    private final Installation installation;
    private final TableRegistry registry;
    private final TargetSettings settings;
    private final Clock clock;

    Lakes(Sources sources, Installation installation, TableRegistry registry, TargetSettings settings, Clock clock) {
        this.sources = sources;
        this.installation = installation;
        this.registry = registry;
        this.settings = settings;
        this.clock = clock;
    }

    Lake get(String connection) {
        Source source = sources.get(connection);
        if (!(source instanceof Lake lake)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "A target of the kind ICEBERG needs a connection of that kind, and '" + source.name() + "' is "
                            + source.vendor() + ".");
        }
        if (!lake.settings().target()) {
            throw ProblemCode.INVALID_DEFINITION.because("The connection '" + lake.name()
                    + "' is not marked as a target. Set tidemark.connections." + lake.name() + ".target=true.");
        }
        return lake;
    }

    boolean has(String connection) {
        return sources.find(connection)
                .filter(source -> source instanceof Lake && source.settings().target())
                .isPresent();
    }

    TableSigns signs(Lake lake, TableIdentifier table) {
        return new TableSigns(
                lake,
                table,
                new Ancestry(installation.name(), installation.predecessors()),
                settings.takeoverAfter(),
                clock);
    }

    OpenTable open(Lake lake, IcebergTarget target) {
        return new OpenTable(lake, target, signs(lake, target.name()), registry);
    }

    String owner(IcebergTarget target) {
        return Bookmark.owner(installation.name(), target.id(), target.layout());
    }

    /** Empty while another instance is at one of the tables. */
    <T> Optional<T> tryLeased(Lake lake, Collection<IcebergTarget> targets, Supplier<Optional<T>> work) {
        return registry.tryLease(lake, targets.stream().map(IcebergTarget::name).toList())
                .flatMap(lease -> {
                    try (lease) {
                        return lake.call(work);
                    }
                });
    }

    /** Waits for the lease, and repeats the work while it returns false because another writer came first. */
    void leased(Lake lake, IcebergTarget target, BooleanSupplier work) {
        Instant deadline = clock.instant().plus(settings.lockTimeout());
        while (tryLeased(
                        lake,
                        List.of(target),
                        () -> Optional.of(work.getAsBoolean()).filter(done -> done))
                .isEmpty()) {
            if (clock.instant().isAfter(deadline) || Thread.currentThread().isInterrupted()) {
                throw ProblemCode.TARGET_UNAVAILABLE.because(
                        "Another writer is busy with " + target.name() + ". Ask again shortly.");
            }
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }
}
