package dev.tidemark.observability.notification;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.observability.health.HealthQueries;
import dev.tidemark.observability.health.SubscriptionHealth;
import dev.tidemark.observability.notification.SubscriptionEvent.EventType;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.ReplicationView;
import dev.tidemark.replication.ReplicationViews;
import dev.tidemark.replication.state.ReplicatedTables;
import dev.tidemark.replication.state.ReplicationRunStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds the events of replications. Each speaks for all its tables, so that an outage is one event and not thousands. */
@Component
class ReplicationEvents {
    private static final int TABLES_NAMED = 5;

    /** Up to two runs are live: one that is going, and one that waits behind it. */
    private static final int RUNS_TO_AN_ENDED_ONE = 3;

    /**
     * What the webhook has been told of one replication.
     *
     * @param through the end of the last run whose heals and schema changes were told
     */
    record NotifiedReplication(EventType condition, Instant through) {
        static final NotifiedReplication NOTHING_TOLD = new NotifiedReplication(EventType.RECOVERED, Instant.EPOCH);
    }

    private record TableEvent(EventType type, Instant at, String text) {}

    private final ReplicationViews views;
    private final ReplicatedTables tables;
    private final ReplicationRunStore runs;
    private final HealthQueries healthQueries;
    private final Outbox outbox;

    ReplicationEvents(
            ReplicationViews views,
            ReplicatedTables tables,
            ReplicationRunStore runs,
            HealthQueries healthQueries,
            Outbox outbox) {
        this.views = views;
        this.tables = tables;
        this.runs = runs;
        this.healthQueries = healthQueries;
        this.outbox = outbox;
    }

    Set<String> ownedEntities() {
        return tables.ownedEntities();
    }

    void detect(Instant now) {
        // Each is read before the next, so that nothing is older than what was told of it, or than its run's end.
        Map<String, NotifiedReplication> notified = outbox.notifiedReplications();
        List<ReplicationView> all = views.withTables(name -> true);
        Map<String, Instant> ends = all.stream().collect(Collectors.toMap(ReplicationView::name, this::lastEnd));
        Map<SubscriptionId, SubscriptionHealth> health = all.isEmpty()
                ? Map.of()
                : healthQueries.all().stream().collect(Collectors.toMap(SubscriptionHealth::id, each -> each));
        for (ReplicationView view : all) {
            NotifiedReplication told = notified.getOrDefault(view.name(), NotifiedReplication.NOTHING_TOLD);
            Instant from = Collections.max(List.of(told.through(), now.minus(StateTransition.RECENT)));
            Instant end = ends.getOrDefault(view.name(), Instant.EPOCH);
            List<SubscriptionEvent> events = new ArrayList<>();
            tables.of(view.name()).stream()
                    .flatMap(table -> Stream.ofNullable(health.get(table.subscription()))
                            .flatMap(found -> eventsOf(table.name(), found)))
                    .filter(event -> event.at().isAfter(from) && !event.at().isAfter(end))
                    .collect(Collectors.groupingBy(
                            TableEvent::type, TreeMap::new, Collectors.mapping(TableEvent::text, Collectors.toList())))
                    .forEach((type, texts) -> events.add(event(type, view, end, null, summary(texts))));
            Instant through = events.isEmpty() ? told.through() : end;
            Optional<SubscriptionEvent> change =
                    condition(view, now).filter(event -> event.event() != told.condition());
            change.ifPresent(events::add);
            if (!events.isEmpty()) {
                EventType condition = change.map(SubscriptionEvent::event).orElse(told.condition());
                outbox.add(view.name(), told, new NotifiedReplication(condition, through), events, now);
            }
        }
    }

    private Instant lastEnd(ReplicationView view) {
        return runs.newestFirst(view.name(), Long.MAX_VALUE, RUNS_TO_AN_ENDED_ONE).stream()
                .flatMap(run -> Stream.ofNullable(run.endedAt()))
                .findFirst()
                .orElse(Instant.EPOCH);
    }

    private static Stream<TableEvent> eventsOf(String table, SubscriptionHealth health) {
        return Stream.concat(
                Stream.ofNullable(health.lastHeal())
                        .map(heal -> new TableEvent(EventType.HEALED, heal.at(), table + ": " + heal.reason())),
                Stream.ofNullable(health.subscription().columns().lastChange())
                        .map(change -> new TableEvent(
                                EventType.SCHEMA_CHANGED,
                                change.at(),
                                table + ": " + String.join(" ", change.changes()))));
    }

    /** A pause or a load says nothing about whether the cause of a failure has gone. */
    private static Optional<SubscriptionEvent> condition(ReplicationView view, Instant now) {
        return switch (view.status()) {
            case FAILED ->
                Optional.ofNullable(view.error())
                        .map(error -> event(EventType.FAILED, view, now, error.code(), error.detail()));
            case DEGRADED -> Optional.of(event(EventType.DEGRADED, view, now, null, summary(faults(view))));
            case ACTIVE -> Optional.of(event(EventType.RECOVERED, view, now, null, "Its runs succeed again."));
            case LOADING, PAUSED, DROPPING -> Optional.empty();
        };
    }

    private static List<String> faults(ReplicationView view) {
        return Objects.requireNonNull(view.tables()).stream()
                .filter(table -> table.error() != null || table.status() == ReplicationView.TableStatus.DROPPED)
                .map(table -> table.table() + ": "
                        + (table.error() == null
                                ? "It was dropped."
                                : table.error().detail()))
                .toList();
    }

    private static String summary(List<String> texts) {
        String named = texts.stream().limit(TABLES_NAMED).collect(Collectors.joining(" "));
        return texts.size() > TABLES_NAMED ? named + " There are " + (texts.size() - TABLES_NAMED) + " more." : named;
    }

    private static SubscriptionEvent event(
            EventType type, ReplicationView view, Instant at, @Nullable ProblemCode code, String detail) {
        return new SubscriptionEvent(type, view.name(), null, null, at, null, code, detail);
    }
}
