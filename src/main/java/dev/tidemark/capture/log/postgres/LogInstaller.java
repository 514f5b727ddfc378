package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.log.postgres.server.EventTriggers;
import dev.tidemark.capture.log.postgres.server.PublicationState;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.LockHolders;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalHold;
import dev.tidemark.store.journal.JournalStatus;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Brings a subscription's tables into the publication and into the journal, without keeping an application waiting. */
final class LogInstaller {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final LogContext context;
    private final Runnable fence;

    LogInstaller(LogContext context, Runnable fence) {
        this.context = context;
        this.fence = fence;
    }

    /** Refuses what can never work, and changes nothing. Returns what the journal would record. */
    List<Feed> wanted(UUID load) {
        CapturedSubscription subscription = context.subscription();
        Relation relation;
        try (Snapshot snapshot = context.source().snapshot(subscription.entity().origin(), new Cancellation())) {
            relation = snapshot.relation();
        }
        FeedSpecs.requireUnmaskedJoins(
                subscription.entity(), relation, subscription.masks().keySet());
        return context.source().call(connection -> {
            List<Feed> feeds = new ArrayList<>();
            for (PublishedTable table : context.inspect(connection, List.of()).tables()) {
                List<String> logged = context.watched().loggedColumns(table.name());
                table.requireFit(logged, context.allVersions());
                requireNotedPartitions(connection, table);
                FeedSpec spec = context.allVersions()
                        ? FeedSpecs.ofRows(connection, subscription, table, relation, load)
                        : FeedSpecs.ofKeys(table, logged);
                feeds.add(spec.wanted(table.members().keySet()));
            }
            return feeds;
        });
    }

    /** Publishes what is not published, or not whole. Returns what it waits for. */
    Optional<String> publish(Connection connection) throws SQLException {
        PublicationState now = context.inspect(connection, List.of());
        for (PublishedTable table : now.tables()) {
            if (now.publication() == null || !context.uncovered(table).isEmpty()) {
                table.requireFit(context.watched().loggedColumns(table.name()), context.allVersions());
                Optional<String> obstacle = publish(connection, table);
                if (obstacle.isPresent()) {
                    return obstacle;
                }
            }
        }
        return Optional.empty();
    }

    /**
     * Waits until the reader records the feeds, and then for the transactions that are writing to their tables. One of
     * those may have its commit in the log from before, and not be visible yet. Returns what it still waits for.
     */
    Optional<String> settle(JournalHold hold, @Nullable String origin) {
        Predicate<JournalStatus> recording = status -> Objects.equals(origin, status.origin())
                && context.holds().feedsOf(hold).stream().noneMatch(feed -> feed.stage() == Feed.Stage.NEW);
        if (!context.journals().await(context.name(), recording, PATIENCE)) {
            return Optional.of(
                    "Waiting for the log's reader. A new replication slot is ready once the transactions that are open on the server have ended.");
        }
        for (Feed feed : context.holds().feedsOf(hold)) {
            if (feed.stage() != Feed.Stage.SETTLED) {
                String table = FeedSpec.of(feed).table();
                Optional<String> writers = context.source()
                        .call(connection ->
                                LockHolders.writing(connection, table).lasting(context.lockTimeout()));
                if (writers.isPresent() || feed.stage() == Feed.Stage.NEW) {
                    return Optional.of("Waiting to begin with " + table + ", which is being written by "
                            + writers.orElse("other transactions") + ".");
                }
                context.holds().settle(feed);
            }
        }
        return Optional.empty();
    }

    /** Only the event triggers tell of a partition that comes and goes between two runs. A DBA's script brings them. */
    private void requireNotedPartitions(Connection connection, PublishedTable table) throws SQLException {
        ConnectionSettings settings = context.source().settings();
        if (context.allVersions()
                && table.members().values().stream().anyMatch(part -> part.file() == 0)
                && settings.install() == ConnectionSettings.Install.AUTO
                && !settings.withoutEventTriggers()
                && !new EventTriggers(context.publication()).areAvailable(connection)) {
            throw ProblemCode.MISSING_PRIVILEGE.because(
                    "versions ALL needs event triggers to notice each new partition of "
                            + table.name() + ". Have a superuser run GET /api/v1/entities/"
                            + context.subscription().entity().name()
                            + "/capture-script once, or set tidemark.connections."
                            + context.source().name() + ".without-event-triggers=true.");
        }
    }

    private Optional<String> publish(Connection connection, PublishedTable table) throws SQLException {
        if (context.source().settings().install() == ConnectionSettings.Install.MANUAL) {
            return Optional.of(
                    "Waiting for a DBA to publish " + table.name() + " with the script from GET /api/v1/entities/"
                            + context.subscription().entity().name()
                            + "/capture-script, since the connection has install=MANUAL.");
        }
        Set<PublishedTable.Part> parts = Set.copyOf(context.uncovered(table));
        List<Long> uncovered = table.members().entrySet().stream()
                .filter(member -> parts.contains(member.getValue()))
                .map(Map.Entry::getKey)
                .toList();
        LockHolders holders = LockHolders.using(connection, Statements.numbers(uncovered) + "::oid[]");
        Optional<String> blockers = holders.lasting(context.lockTimeout());
        try {
            if (blockers.isEmpty()) {
                context.publication().locked(connection, locked -> {
                    fence.run();
                    Statements.execute(
                            locked,
                            context.publication()
                                    .publish(
                                            table.name(),
                                            context.oldValuesOf(table),
                                            context.source().settings()));
                    return true;
                });
            }
        } catch (SQLException e) {
            if (!Statements.isLockTimeout(e)) {
                throw e;
            }
            blockers = Optional.of(holders.present());
        }
        return blockers.map(who -> "Waiting to publish " + table.name() + ", which is locked by " + who + ".");
    }
}
