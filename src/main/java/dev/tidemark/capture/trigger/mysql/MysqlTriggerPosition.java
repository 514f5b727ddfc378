package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far a subscription has read each of its logs.
 *
 * @param load the initial load that its holds were registered for
 * @param view a digest of the entity's view; empty if it has none, or while that is hidden
 * @param logs in the order of the watched tables
 */
record MysqlTriggerPosition(int version, String load, String view, List<LogOffset> logs) {
    private static final int VERSION = 1;

    /**
     * @param fingerprint of the log and its triggers at the initial load
     * @param table as it was after the batch had been numbered
     */
    record LogOffset(MysqlLogName log, String fingerprint, long batch, MysqlTableState table) {}

    /** @param doubtful whether a table was altered in a way that can change rows, so that it should be compared now */
    record Advance(MysqlTriggerPosition position, List<String> warnings, boolean doubtful) {}

    MysqlTriggerPosition(String load, String view, List<LogOffset> logs) {
        this(VERSION, load, view, logs);
    }

    static MysqlTriggerPosition of(@Nullable Position position) {
        MysqlTriggerPosition stored = Json.read(Objects.requireNonNull(position).state(), MysqlTriggerPosition.class);
        if (stored.version > VERSION) {
            throw ProblemCode.CONFLICT.because("A newer Tidemark has stored this position. Upgrade this instance.");
        }
        return stored;
    }

    Position stored() {
        String pointer =
                logs.stream().map(place -> Long.toString(place.batch())).collect(Collectors.joining(":"));
        return new Position(pointer, Json.write(this));
    }

    /** A number that rises whenever the position moves on. */
    long progress() {
        return logs.stream().mapToLong(LogOffset::batch).sum();
    }

    /** Whether there may be rows to deliver, or other columns to tell of. */
    boolean differsFrom(MysqlTriggerPosition earlier) {
        return progress() != earlier.progress() || !columnTypes().equals(earlier.columnTypes());
    }

    private List<Map<String, String>> columnTypes() {
        return logs.stream().map(place -> place.table().types()).toList();
    }

    /** Reports a gap unless every change since this position has been logged. Gives the logs. */
    List<MysqlChangeLog> verify(Connection connection, CapturedSubscription subscription) throws SQLException {
        WatchedTables watched = WatchedTables.of(subscription.entity());
        List<MysqlChangeLog> needed = MysqlChangeLog.of(connection, watched);
        if (!watched.plain()
                && subscription.entity().origin() instanceof Origin.Table named
                && new MysqlCatalog(connection).exactly(named.name()).isEmpty()) {
            throw BaseTableProblems.missingTable(named.name());
        }
        for (int i = 0; i < logs.size(); i++) {
            LogOffset place = logs.get(i);
            MysqlTable table = needed.get(i).table();
            String name = table.origin().name();
            if (!needed.get(i).name().equals(place.log())) {
                throw TriggerProblems.gap("The type of a logged column of " + name + " has changed.");
            }
            if (!new LogRows(connection, place.log()).fingerprint(table).equals(Optional.of(place.fingerprint()))) {
                Privilege toWatch = new MysqlTriggerPrivileges(connection).toWatch(table);
                throw toWatch.held()
                        ? TriggerProblems.gap("A trigger or the change log of " + name
                                + " is gone or was made again, as by a restore or by replacing the table.")
                        : ProblemCode.MISSING_PRIVILEGE.because("The server hides the triggers of " + name
                                + ". Have its DBA run " + toWatch.grant() + ".");
            }
            MysqlHolds.Hold hold = hold(connection, subscription, place);
            if (hold.overLimit()) {
                throw TriggerProblems.gap(TriggerProblems.overLimit(name, hold.limit()));
            }
            if (hold.seen() < place.batch()) {
                throw TriggerProblems.gap("The database of " + name + " was set back to an earlier state.");
            }
        }
        String viewNow = view.isEmpty() ? "" : new MysqlBlindSpots(connection, subscription.entity()).viewDigest();
        if (!viewNow.isEmpty() && !viewNow.equals(view)) {
            throw TriggerProblems.gap("The entity's view has another definition.");
        }
        return needed;
    }

    boolean hasChanges(Connection connection) throws SQLException {
        for (LogOffset place : logs) {
            if (new LogRows(connection, place.log()).hasRowSince(place.batch())) {
                return true;
            }
        }
        return false;
    }

    /** Whether pruning has left every change behind this position. */
    boolean isKept(Connection connection, CapturedSubscription subscription) throws SQLException {
        for (LogOffset place : logs) {
            if (hold(connection, subscription, place).keepAfter() > place.batch()) {
                return false;
            }
        }
        return true;
    }

    /** The position behind all that is committed now. Reports a gap if the logs lack a change. */
    Advance advance(Connection connection, CapturedSubscription subscription) throws SQLException {
        List<MysqlChangeLog> needed = verify(connection, subscription);
        if (new MysqlHeartbeats(new MysqlHolds(connection, logs.get(0).log().schema()))
                .knowOfLaterThan(subscription, this)) {
            throw TriggerProblems.stateWentBack();
        }
        MysqlBlindSpots blindSpots = new MysqlBlindSpots(connection, subscription.entity());

        List<String> doubts = new ArrayList<>();
        List<LogOffset> reached = new ArrayList<>();
        for (int i = 0; i < logs.size(); i++) {
            LogOffset place = logs.get(i);
            long batch = new LogRows(connection, place.log()).number();
            if (batch > place.batch()) {
                new MysqlHolds(connection, place.log().schema()).see(place.log(), load, batch);
            }
            MysqlTableState.TableVerdict table = place.table().follow(connection, needed.get(i), place.batch());
            doubts.addAll(table.doubts());
            reached.add(new LogOffset(place.log(), place.fingerprint(), batch, table.state()));
        }
        MysqlTriggerPosition next =
                new MysqlTriggerPosition(load, view.isEmpty() ? blindSpots.viewDigest() : view, reached);
        return subscription.entity().delta().reconciles()
                ? new Advance(next, List.of(), !doubts.isEmpty())
                : new Advance(
                        next,
                        Stream.concat(blindSpots.present(needed).stream(), doubts.stream())
                                .toList(),
                        false);
    }

    private MysqlHolds.Hold hold(Connection connection, CapturedSubscription subscription, LogOffset place)
            throws SQLException {
        return new MysqlHolds(connection, place.log().schema())
                .of(subscription).stream()
                        .filter(hold ->
                                hold.log().equals(place.log()) && hold.load().equals(load))
                        .findFirst()
                        .orElseThrow(() ->
                                TriggerProblems.gap("The source has lost this subscription's row in tidemark_hold."));
    }
}
