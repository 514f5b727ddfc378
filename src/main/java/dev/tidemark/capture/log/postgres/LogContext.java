package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.log.postgres.server.PublicationDdl;
import dev.tidemark.capture.log.postgres.server.PublicationState;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Versions;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.store.journal.JournalName;
import dev.tidemark.store.journal.Journals;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One subscription, with its source and its journal. */
record LogContext(
        CapturedSubscription subscription, Journals journals, JournalHolds holds, Chunks chunks, Duration lockTimeout) {
    static JournalName journalOf(CapturedEntity entity) {
        return new JournalName(entity.installation(), entity.source().name());
    }

    PostgresSource source() {
        return (PostgresSource) subscription.source();
    }

    WatchedTables watched() {
        return WatchedTables.of(subscription.entity());
    }

    String name() {
        return journalOf(subscription.entity()).value();
    }

    PublicationDdl publication() {
        return new PublicationDdl(name(), lockTimeout);
    }

    boolean allVersions() {
        return subscription.versions() == Versions.ALL;
    }

    PublicationState inspect(Connection connection, Collection<Long> views) throws SQLException {
        return PublicationState.of(connection, publication(), watched().tables(), views);
    }

    List<PublishedTable.Part> uncovered(PublishedTable table) {
        return table.uncovered(oldValuesOf(table));
    }

    /** The columns whose old values the log must have; null for all. */
    @Nullable
    List<String> oldValuesOf(PublishedTable table) {
        return allVersions() ? null : watched().loggedColumns(table.name());
    }

    /** One for each watched table, in their order. Reports a gap unless they hold all that came after the position. */
    List<Feed> feeds(PostgresLogPosition position) {
        return holds.feedsOf(holds.require(subscription.id(), position.load()));
    }

    boolean reachesBackTo(PostgresLogPosition position) {
        return position.horizon()
                .covers(holds.require(subscription.id(), position.load()).keepFrom());
    }

    boolean hasChanges(List<Feed> feeds, Horizon from, Horizon to) {
        return feeds.stream()
                .anyMatch(feed -> !chunks.between(feed.id(), from, to).isEmpty());
    }

    /** The source as it is now; reports a gap unless the log has told of every change since the position. */
    PublicationState verified(Connection connection, PostgresLogPosition position) throws SQLException {
        PublicationState now = followed(connection, position);
        for (int i = 0; i < now.tables().size(); i++) {
            requireSameValues(position.source().tables().get(i), now.tables().get(i));
        }
        return now;
    }

    /** The journal's versions outlast a change of their columns, so a delta of them judges that change itself. */
    PublicationState verifiedForDelta(Connection connection, PostgresLogPosition position) throws SQLException {
        return allVersions() ? followed(connection, position) : verified(connection, position);
    }

    /** Tells of DDL that may have changed values without writing their rows. */
    Optional<String> silentChange(PublishedTable before, PublishedTable now) {
        try {
            requireSameValues(before, now);
            return Optional.empty();
        } catch (Problem gap) {
            return Optional.of(gap.detail());
        }
    }

    private PublicationState followed(Connection connection, PostgresLogPosition position) throws SQLException {
        PublicationState before = position.source();
        PublicationState now = inspect(connection, before.views().keySet());
        for (PublishedTable table : now.tables()) {
            if (table.oid() == 0) {
                throw BaseTableProblems.missingTable(table.name());
            }
            new SilentChanges(subscription).requireNeededColumns(table.name(), table.columns());
        }
        if (!now.continues(before)) {
            throw gap("The publication " + name()
                    + " was dropped or altered, or the server was restored or failed over.");
        }
        SilentChanges.requireSameViews(before.views(), now.views());
        for (int i = 0; i < now.tables().size(); i++) {
            requireTable(before.tables().get(i), now.tables().get(i));
        }
        return now;
    }

    private void requireTable(PublishedTable before, PublishedTable now) {
        String table = before.name();
        if (now.oid() != before.oid()) {
            throw gap(table + " was replaced by another table.");
        }
        List<PublishedTable.Part> uncovered = uncovered(now);
        for (Map.Entry<Long, PublishedTable.Part> member : before.members().entrySet()) {
            PublishedTable.Part was = member.getValue();
            PublishedTable.Part is = now.members().get(member.getKey());
            if (is == null || !is.link().equals(was.link())) {
                throw Reloads.because("The partition or child " + was.name() + " of " + table
                        + " was detached or dropped, and its rows with it.");
            }
            if (!Objects.equals(is.published(), was.published()) || uncovered.contains(is)) {
                throw gap(is.name()
                        + " was taken out of the publication or lost its replica identity, if only for a while.");
            }
        }
        SilentChanges.requireSameLabels(table, before.labels(), now.labels());
    }

    /** For a table that still has all its members. */
    private void requireSameValues(PublishedTable before, PublishedTable now) {
        String table = before.name();
        for (String key : watched().loggedColumns(table)) {
            if (Objects.requireNonNull(before.columns().get(key)).type()
                    != Objects.requireNonNull(now.columns().get(key)).type()) {
                throw Reloads.because("The key column '" + key + "' of " + table + " has another type.");
            }
        }
        boolean rewritten = before.members().entrySet().stream()
                .anyMatch(was -> was.getValue().file()
                        != Objects.requireNonNull(now.members().get(was.getKey()))
                                .file());
        new SilentChanges(subscription).requireSameValues(table, before.columns(), now.columns(), rewritten);
    }

    static Problem gap(String reason) {
        return ProblemCode.NEEDS_REINIT.because(reason);
    }
}
