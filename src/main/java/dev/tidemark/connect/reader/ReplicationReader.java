package dev.tidemark.connect.reader;

import dev.tidemark.connect.client.RemoteReplication;
import dev.tidemark.connect.client.ServiceException;
import dev.tidemark.connect.config.ConnectorSettings;
import dev.tidemark.connect.convert.SourceOffset;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * Sends a replication's runs in order, each table to its topic, and confirms a run once Kafka has all its records.
 *
 * <p>Each table is a source partition, whose offset names a part. A task starts at the oldest unconfirmed run, and
 * passes over a table's parts up to the one that its offset names. An offset that names none of them lies in a
 * confirmed run, so a confirmation need not wait until the offsets are stored.
 */
public final class ReplicationReader implements SourceReader {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicationReader.class);
    private static final Duration WHILE_A_RUN_IS_GOING = Duration.ofMillis(500);
    private static final Duration WHILE_IDLE = Duration.ofSeconds(10);

    /** @param behind where Kafka's records of this part end */
    private record UnreadPart(RemoteReplication.WholeRun run, RemoteReplication.RemotePart part, SourceOffset behind) {}

    private final RemoteReplication replication;
    private final ConnectorSettings settings;
    private final SourcePartition task;
    private final RetryPause pause;
    private final Deque<UnreadPart> unread = new ArrayDeque<>();

    /** The deliveries of each unconfirmed run so far. */
    private final NavigableMap<Long, List<RunDelivery>> unconfirmed = new TreeMap<>();

    private final Set<String> resumedTables = new HashSet<>();
    private @Nullable Instant declaredAt;
    private @Nullable RunBatcher batcher;
    private long seen;
    private long watched;
    private Instant nextRun = Instant.MIN;
    private Instant nextLook = Instant.MIN;

    /** @param task has all that the tables' partitions share */
    public ReplicationReader(RemoteReplication replication, ConnectorSettings settings, SourcePartition task) {
        this.replication = replication;
        this.settings = settings;
        this.task = task;
        pause = new RetryPause(replication, settings.longestBackoff());
    }

    @Override
    public boolean takeTurn() throws InterruptedException {
        if (!pause.isOver()) {
            return false;
        }
        try {
            if (declaredAt == null) {
                open();
            }
            acknowledgeWhatKafkaHas();
            if (!unread.isEmpty()) {
                readPackage(unread.element());
            } else if (Instant.now().isBefore(nextLook)) {
                return false;
            } else {
                nextLook = look(Instant.now());
            }
            pause.reset();
            return true;
        } catch (ServiceException e) {
            pause.after(e);
            return false;
        }
    }

    private void open() {
        settings.replicationObstacle(replication).ifPresent(obstacle -> {
            throw new ConnectException(obstacle);
        });
        // The order matters: a run that completes between the two calls is behind this one, or unconfirmed.
        long ended = replication
                .newestFirst()
                .filter(run -> !run.isGoing())
                .findFirst()
                .map(RemoteReplication.WholeRun::number)
                .orElse(0L);
        JsonNode state = replication.state();
        seen = state.hasNonNull("oldestUnconfirmedRun")
                ? state.get("oldestUnconfirmedRun").asLong() - 1
                : ended;
        nextRun = settings.general()
                .schedule()
                .first(Optional.ofNullable(state.path("asOf").stringValue(null)).map(Instant::parse));
        declaredAt = Instant.parse(state.path("createdAt").asString());
    }

    /** An exactly-once worker reports a record only after its transaction has committed. */
    private void acknowledgeWhatKafkaHas() {
        long reading =
                unread.isEmpty() ? Long.MAX_VALUE : unread.element().run().number();
        while (!unconfirmed.isEmpty()
                && unconfirmed.firstKey() < reading
                && unconfirmed.firstEntry().getValue().stream().allMatch(RunDelivery::isSettled)) {
            replication.acknowledge(unconfirmed.firstKey());
            unconfirmed.pollFirstEntry();
        }
    }

    private void readPackage(UnreadPart next) throws InterruptedException {
        long run = next.run().number();
        try {
            if (batcher == null) {
                String table = next.part().table();
                batcher = new RunBatcher(
                        replication.describe(run, next.part()),
                        settings.table(table),
                        task.withKey(replication.partition(table)),
                        next.behind());
                if (unconfirmed.containsKey(run)) {
                    unconfirmed.get(run).add(batcher.delivery());
                }
            }
            if (batcher.hasPackagesLeft()) {
                batcher.readPackage(replication.openPackage(run, next.part(), batcher.nextPackage()));
                return;
            }
        } catch (ServiceException e) {
            if (!isGivenUp(next.run(), e)) {
                throw e;
            }
            LOG.warn(
                    "{} goes on without {} in run {}: {}",
                    replication,
                    next.part().table(),
                    run,
                    e.getMessage());
        }
        batcher = null;
        unread.remove();
    }

    /** An unconfirmed part goes only when its table is excluded or will be loaded again, as after damage. */
    private boolean isGivenUp(RemoteReplication.WholeRun run, ServiceException e) {
        return Set.of("EXPIRED", "NOT_FOUND").contains(e.code()) && run.confirmedAt() == null;
    }

    /** Gives the time for the next look. */
    private Instant look(Instant now) {
        if (!Instant.parse(replication.state().path("createdAt").asString()).equals(declaredAt)) {
            throw declaredAgain();
        }
        Deque<RemoteReplication.WholeRun> unseen = new ArrayDeque<>();
        replication.newestFirst().takeWhile(run -> run.number() > seen).forEachOrdered(unseen::push);
        List<RemoteReplication.WholeRun> ended =
                unseen.stream().takeWhile(run -> !run.isGoing()).toList();
        queue(ended.stream()
                .filter(run -> run.failure().isEmpty())
                .map(run -> replication.run(run.number()))
                .toList());
        for (RemoteReplication.WholeRun run : ended) {
            seen = run.number();
        }
        Optional<ServiceException> failure = ended.stream()
                .filter(run -> run.number() == watched)
                .flatMap(run -> run.failure().stream())
                .findFirst();
        if (failure.isPresent()) {
            nextRun = Instant.MIN;
            throw failure.get();
        }
        if (!unread.isEmpty()) {
            return now;
        }
        if (ended.size() < unseen.size()) {
            return now.plus(WHILE_A_RUN_IS_GOING);
        }
        if (now.isBefore(nextRun)) {
            return Collections.min(List.of(nextRun, now.plus(WHILE_IDLE)));
        }
        watched = replication.startRun().number();
        nextRun = settings.general().schedule().after(now);
        return now;
    }

    /** It changes nothing unless all its calls succeed. */
    private void queue(List<RemoteReplication.WholeRun> runs) {
        List<UnreadPart> parts = runs.stream()
                .flatMap(run -> Objects.requireNonNull(run.tables()).stream()
                        .map(part -> new UnreadPart(run, part, SourceOffset.startOf(part.id()))))
                .toList();
        Map<String, SourceOffset> stored = storedOffsets(parts);
        Deque<UnreadPart> needed = new ArrayDeque<>();
        Set<String> resumed = new HashSet<>();
        // From the end, all of a table's parts before the one that its offset names are in Kafka.
        for (int i = parts.size() - 1; i >= 0; i--) {
            UnreadPart each = parts.get(i);
            SourceOffset offset = stored.get(each.part().table());
            if (offset != null && names(offset, each)) {
                resumed.add(each.part().table());
                if (!offset.last()) {
                    needed.push(new UnreadPart(each.run(), each.part(), offset));
                }
            } else if (!resumed.contains(each.part().table())) {
                needed.push(each);
            }
        }
        unread.addAll(needed);
        parts.forEach(each -> resumedTables.add(each.part().table()));
        runs.stream()
                .filter(run -> run.confirmedAt() == null)
                .forEach(run -> unconfirmed.put(run.number(), new ArrayList<>()));
    }

    /** A restored service may have given the part's id out again. */
    private boolean names(SourceOffset offset, UnreadPart part) {
        try {
            return offset.run() == part.part().id()
                    && offset.equals(offset.in(replication.describe(part.run().number(), part.part())));
        } catch (ServiceException e) {
            if (isGivenUp(part.run(), e)) {
                return true;
            }
            throw e;
        }
    }

    /** Gives those of the tables that this task meets for the first time, in one read of the offsets topic. */
    private Map<String, SourceOffset> storedOffsets(List<UnreadPart> parts) {
        Map<Map<String, String>, String> tables = parts.stream()
                .map(each -> each.part().table())
                .distinct()
                .filter(table -> !resumedTables.contains(table))
                .collect(Collectors.toMap(replication::partition, table -> table));
        Map<String, SourceOffset> stored = new HashMap<>();
        if (!tables.isEmpty()) {
            task.offsets()
                    .offsets(tables.keySet())
                    .forEach((partition, offset) -> Optional.ofNullable(offset)
                            .ifPresent(found -> stored.put(tables.get(partition), SourceOffset.of(found))));
        }
        long declared = Objects.requireNonNull(declaredAt).toEpochMilli();
        if (stored.values().stream().anyMatch(offset -> offset.created() < declared)) {
            throw declaredAgain();
        }
        return stored;
    }

    /** Its first load has no deletes for the rows that went in between. */
    private ConnectException declaredAgain() {
        return new ConnectException(replication + " has been dropped and declared again. " + SourceOffset.HOW_TO_RESET);
    }
}
