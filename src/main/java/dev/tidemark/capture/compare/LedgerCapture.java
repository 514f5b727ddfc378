package dev.tidemark.capture.compare;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.ReaderCopy;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Any capture under the ledger of what it has sent. The ledger is kept for an entity that is compared, and for a reader
 * that needs deletes in a run that replaces. It adds to a run what the capture cannot know.
 */
record LedgerCapture(Capture capture, LongFunction<LedgerStore> stores, ComparisonBudget budget, Clock clock)
        implements Capture {

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        LedgerStore store = stores.apply(subscription.id());
        if (!keepsLedger(subscription, request)) {
            // A ledger that has missed a run would be wrong if it were wanted again.
            store.drop();
            return request.type() == RunType.RECONCILE
                    ? Plan.of(null, "{}").emptyIf(true)
                    : capture.plan(subscription, request, memo);
        }
        LedgerHeader header = store.header().orElse(null);
        Delta delta = subscription.entity().delta();
        if (delta.compares() && (request.type() == RunType.DELTA || request.type() == RunType.RECONCILE)) {
            requireKnownReader(header, delta, request.copy());
        }
        Planning planning = request.type() == RunType.RECONCILE
                ? Plan.of(null, "{}").emptyIf(true)
                : capture.plan(subscription, request, memo);
        if (!(planning instanceof Plan plan)) {
            return planning;
        }
        if (header == null || !header.isSeeded()) {
            // Even a run with no rows has to be read, since that makes the ledger.
            return switch (request.type()) {
                case INIT -> plan.emptyIf(false);
                case DELTA, RECONCILE -> plan.empty() || delta.compares() ? plan.compared() : plan;
                case FULL, REPEAT -> plan;
            };
        }
        return switch (request.type()) {
            case INIT, FULL ->
                request.replaces() && request.copy().deletesOnReplace()
                        ? plan.emptyIf(false).compared()
                        : plan.emptyIf(false);
            case DELTA ->
                delta.compares() && budget.allows(header.debt(), clock.instant(), header.wasComparedBy(request.run()))
                        ? plan.compared()
                        : plan;
            case REPEAT -> store.notes().hasRepeatable() ? plan.compared().resumableIf(false) : plan;
            case RECONCILE -> plan.compared();
        };
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        LedgerStore store = stores.apply(subscription.id());
        if (!keepsLedger(subscription, request) && plan.comparing() == null && request.type() != RunType.RECONCILE) {
            if (!writer.checkpoint().isEmpty()) {
                writer.commit(store::drop);
            }
            return capture.read(subscription, request, plan, writer);
        }
        try {
            return new LedgerRun(capture, subscription, request, writer, store, new ComparisonMeter(budget, clock))
                    .read(plan);
        } catch (LedgerCipher.Unreadable e) {
            if (e.missingKey() != null && request.type() != RunType.INIT) {
                throw ProblemCode.SPILL_UNREADABLE.because("The subscription's ledger is encrypted with the key '"
                        + e.missingKey() + "'. Put it back under tidemark.spill.keys, or reinit the subscription.");
            }
            writer.commit(store::drop);
            throw ProblemCode.NEEDS_REINIT.because("The subscription's ledger cannot be read.");
        }
    }

    /** Without a position there is no copy to compare, unless each run is to bring its deletes. */
    private static boolean keepsLedger(CapturedSubscription subscription, CaptureRequest request) {
        boolean followsChanges = request.type() == RunType.INIT || request.position() != null;
        return request.copy().deletesOnReplace()
                || (subscription.entity().delta().compares() && followsChanges);
    }

    /**
     * A reader that began without a ledger may hold rows that went long ago, which only a load takes from it. One that
     * refuses loads is compared from now on instead.
     */
    private static void requireKnownReader(@Nullable LedgerHeader header, Delta delta, ReaderCopy copy) {
        if (delta instanceof Delta.Compare) {
            if (header == null) {
                throw ProblemCode.NEEDS_REINIT.because(
                        "The subscription has no ledger that this version of Tidemark can read.");
            }
        } else if (!copy.refusesLoads() && (header == null || header.trust() == LedgerHeader.Trust.KEYS_ONLY)) {
            throw ProblemCode.NEEDS_REINIT.because(
                    "delta.reconcile was turned on, and no ledger tells yet which rows the reader holds.");
        }
    }
}
