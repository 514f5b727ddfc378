package dev.tidemark.capture.trigger;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;

/** What goes wrong with triggers in every database, in the same words. */
public final class TriggerProblems {

    /** It is true of every view and query, however well {@code delta.tables} is written. */
    public static final String VIEW_BLIND_SPOT =
            "Triggers see only the tables in delta.tables, joined as it says: not another table, the clock, or what a function reads.";

    private TriggerProblems() {}

    /** Changes may have been missed. The engine decides whether a load follows, whose plan repairs the capture. */
    public static Problem gap(String reason) {
        return ProblemCode.NEEDS_REINIT.because(reason);
    }

    public static Problem prunedBeyondPosition() {
        return gap("The change log was pruned beyond this subscription's position.");
    }

    public static Problem stateWentBack() {
        return gap("The state database has gone back to an earlier state, by a restore or a failover.");
    }

    public static String overLimit(String table, long limit) {
        return "More than " + limit + " changes of " + table
                + " were left unread, which is tidemark.trigger.log-limit.";
    }

    public static Problem repeatExpired() {
        return ProblemCode.EXPIRED.because(
                "The changes of the last run have been pruned from the source's log, so it cannot be repeated. Use recovery for a stored run, or run FULL.");
    }

    /** @param supported the kind of table that can have triggers */
    public static Problem unwatchable(String tables, String supported) {
        return ProblemCode.INVALID_DEFINITION.because(
                "No trigger can follow " + tables + ": it takes an application's " + supported + " table."
                        + " For a view, list the tables under it in delta.tables; for anything else use COMPARE or a pointer method.");
    }

    /** What a run waits for under {@code install=MANUAL}. */
    public static String dbaMustInstall(CapturedEntity entity, String table) {
        return "a DBA to install or repair the triggers on " + table + " with the script from GET /api/v1/entities/"
                + entity.name() + "/capture-script, since the connection has install=MANUAL";
    }
}
