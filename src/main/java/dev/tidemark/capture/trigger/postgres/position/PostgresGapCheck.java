package dev.tidemark.capture.trigger.postgres.position;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.basetable.BaseTableProblems;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.ColumnVersion;
import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.capture.trigger.TriggerProblems;
import dev.tidemark.capture.trigger.postgres.position.Inspection.LogStatus;
import dev.tidemark.capture.trigger.postgres.position.PostgresTableState.Member;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.problem.ProblemCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Judges whether the logs hold every change since a position. In doubt they do not: a reload costs less than a loss. */
public final class PostgresGapCheck {

    public static final String MOVED =
            "The database was restored from a dump or copied, so its transaction ids have another meaning.";

    private final SilentChanges silent;
    private final PostgresTriggerPosition position;
    private final Inspection now;

    public PostgresGapCheck(CapturedSubscription subscription, PostgresTriggerPosition position, Inspection now) {
        this.silent = new SilentChanges(subscription);
        this.position = position;
        this.now = now;
    }

    public static String emptied(String table) {
        return "The change log of " + table + " was emptied or made anew.";
    }

    public static void requireKnownFormat(LogStatus status) {
        if (status.format() > PostgresChangeLog.FORMAT) {
            throw ProblemCode.CONFLICT.because(
                    "The change log of " + status.state().log().table()
                            + " was installed by a newer version of Tidemark. Upgrade this one.");
        }
    }

    /** The source as it is now; reports a gap unless all is well. */
    public static Inspection verified(
            Connection connection, CapturedSubscription subscription, PostgresTriggerPosition position)
            throws SQLException {
        PostgresGapCheck continuity =
                new PostgresGapCheck(subscription, position, Inspection.since(connection, subscription, position));
        continuity.requireCapture();
        continuity.eachTable((before, status) -> {
            continuity.requireValues(before, status.state());
            continuity.requireChanges(status);
        });
        return continuity.now;
    }

    /** The faults that also condemn every later position, so this may be asked of an old one. */
    public void requireCapture() {
        eachTable((before, status) -> {
            requireKnownFormat(status);
            requireWatchable(status.state());
            requireHold(status);
            requireTable(before, status);
            requireTriggers(before, status.state());
        });
        SilentChanges.requireSameViews(position.views(), now.views());
    }

    private void eachTable(BiConsumer<PostgresTableState, LogStatus> check) {
        for (int i = 0; i < position.tables().size(); i++) {
            check.accept(position.tables().get(i), now.statuses().get(i));
        }
    }

    /** A load could cure none of these, so they are no gaps. */
    private void requireWatchable(PostgresTableState state) {
        String table = state.log().table();
        if (state.oid() == 0) {
            throw BaseTableProblems.missingTable(table);
        }
        silent.requireNeededColumns(table, state.columns());
        List<String> foreign = state.names(Member::foreign);
        if (!foreign.isEmpty()) {
            throw ProblemCode.SOURCE_ERROR.because(table + " now includes the foreign tables " + foreign
                    + ", whose changes no trigger sees. Runs go on when they are detached.");
        }
    }

    private void requireHold(LogStatus status) {
        String table = status.state().log().table();
        Inspection.HoldStatus hold = status.hold();
        if (hold == null) {
            throw TriggerProblems.gap(
                    "The source no longer has this subscription's hold on the change log of " + table + ".");
        }
        if (hold.lost() != null) {
            throw TriggerProblems.gap(hold.lost());
        }
        if (status.emptied()) {
            throw TriggerProblems.gap(emptied(table));
        }
        if (status.moved()) {
            throw TriggerProblems.gap(MOVED);
        }
        if (!hold.load().equals(position.load())) {
            throw TriggerProblems.gap(
                    "The source knows of another initial load: it or the state database was restored, or a copy of the state database is in use.");
        }
        if (hold.receipt() < position.receipt()) {
            throw TriggerProblems.gap("The database has gone back to an earlier state, by a restore or a failover.");
        }
    }

    private void requireTable(PostgresTableState before, LogStatus status) {
        PostgresTableState state = status.state();
        String table = before.log().table();
        if (state.oid() != before.oid()) {
            throw TriggerProblems.gap(table + " was replaced by another table.");
        }
        if (!status.intact() || !state.functions().equals(before.functions())) {
            throw TriggerProblems.gap("A trigger function of " + table + " was dropped, replaced or altered.");
        }

        for (BaseColumn key : before.log().columns()) {
            ColumnVersion was = before.columns().get(key.name());
            ColumnVersion is = state.columns().get(key.name());
            if (was == null || is == null || was.type() != is.type()) {
                throw TriggerProblems.gap("The key column '" + key.name() + "' of " + table + " has another type.");
            }
            if (is.computedOnRead()) {
                throw TriggerProblems.gap("The key column '" + key.name() + "' of " + table
                        + " is virtual, so no trigger has logged it.");
            }
        }
        SilentChanges.requireSameLabels(table, before.labels(), state.labels());
    }

    private static void requireTriggers(PostgresTableState before, PostgresTableState state) {
        String table = before.log().table();
        before.members().forEach((id, was) -> {
            Member is = state.members().get(id);
            if (is == null || !is.link().equals(was.link())) {
                throw TriggerProblems.gap("The partition or child " + was.name() + " of " + table
                        + " was detached or dropped, and its rows with it.");
            }
            if (differs(was.rowTrigger(), is.rowTrigger()) || differs(was.truncateTrigger(), is.truncateTrigger())) {
                throw TriggerProblems.gap("A trigger of Tidemark's on " + is.name()
                        + " was dropped, disabled or altered, if only for a while.");
            }
        });
    }

    private static boolean differs(@Nullable String was, @Nullable String is) {
        return was != null && !was.equals(is);
    }

    private void requireValues(PostgresTableState before, PostgresTableState state) {
        String table = before.log().table();
        boolean crashed = now.uptime() == null || !now.uptime().equals(position.uptime());
        boolean rewritten = false;
        for (Map.Entry<Long, Member> member : before.members().entrySet()) {
            Member was = member.getValue();
            Member is = Objects.requireNonNull(state.members().get(member.getKey()));
            rewritten |= is.file() != was.file();
            if (is.file() != was.file() && was.truncateTrigger() == null) {
                throw TriggerProblems.gap("The partition " + is.name()
                        + " may have been truncated before it had Tidemark's TRUNCATE trigger.");
            }
            if (crashed && (was.unlogged() || is.unlogged())) {
                throw TriggerProblems.gap(
                        "The server has crashed or failed over, which empties the unlogged table " + is.name() + ".");
            }
        }
        silent.requireSameValues(table, before.columns(), state.columns(), rewritten);
    }

    private void requireChanges(LogStatus status) {
        String table = status.state().log().table();
        if (!status.reachesBackTo(position.snapshot())) {
            throw TriggerProblems.prunedBeyondPosition();
        }
        for (Inspection.Missed gap : status.gaps()) {
            if (gap.since() == null || !status.reachesBackTo(gap.since())) {
                throw TriggerProblems.gap(gap.reason().explain(table));
            }
        }
    }
}
