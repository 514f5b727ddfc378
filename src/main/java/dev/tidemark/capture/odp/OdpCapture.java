package dev.tidemark.capture.odp;

import dev.tidemark.capture.CaptureProvider;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.odp.DeltaQueue;
import dev.tidemark.source.odp.DeltaToken;
import dev.tidemark.source.odp.OdpSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * SAP's own delta queue. A position is a delta token. It moves with the run's completion, so SAP never sees the next
 * token before all rows of this one are in the spill.
 */
@Component
class OdpCapture implements CaptureProvider {
    private static final int STATE_VERSION = 1;

    /** @param option null in positions from the first release, which knew one spelling */
    private record State(
            int version, String token, @Nullable String option) {}

    private final QueueClaims claims;

    OdpCapture(QueueClaims claims) {
        this.claims = claims;
    }

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.Odp && source instanceof OdpSource;
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        ((OdpSource) entity.source())
                .entitySet(relation.origin(), new Cancellation())
                .requireHelpers();
        return new Checked(entity.delta(), List.of());
    }

    @Override
    public void admit(CapturedSubscription subscription) {
        claimForLoad(subscription, queueOf(subscription, new Cancellation()));
    }

    /** Pages cannot be matched across two requests, so no run goes on from a checkpoint. */
    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest captureRequest, @Nullable String memo) {
        return Plan.of(null, "{}").resumableIf(false);
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest captureRequest, Plan plan, RunWriter writer) {
        DeltaQueue queue = queueOf(subscription, writer.cancellation());
        try (NetChanges changes = new NetChanges(
                queue.set(), subscription, captureRequest, queue.source().odp())) {
            // Before SAP is touched: the sink may refuse these columns.
            writer.begin(changes.delivered(), null);
            Plan result = switch (captureRequest.type()) {
                case INIT -> plan.leadingTo(positionOf(load(subscription, captureRequest, queue, changes, writer)));
                case DELTA -> {
                    DeltaToken token = tokenOf(captureRequest);
                    DeltaToken next = delta(subscription, token, queue, changes, writer);
                    yield plan.leadingTo(positionOf(next)).selecting(token.value(), next.value());
                }
                default -> {
                    queue.readAll(changes.needed(), captureRequest.filtersWith(subscription), changes::add);
                    yield plan;
                }
            };
            changes.writeTo(writer);
            return result;
        }
    }

    /** SAP has no initial load without data, so those rows are read and dropped. */
    private DeltaToken load(
            CapturedSubscription subscription,
            CaptureRequest captureRequest,
            DeltaQueue queue,
            NetChanges changes,
            RunWriter writer) {
        claimForLoad(subscription, queue);
        writer.commit(() -> claims.noteLoadStarted(subscription));
        DeltaToken token = captureRequest.withData()
                ? queue.load(changes.needed(), changes::add)
                : queue.load(Set.of(), (image, row) -> {});
        writer.withCompletion(() -> claims.noteLoadComplete(subscription, token.value()));
        return token;
    }

    /**
     * Whether SAP repeats a delta that broke off or sends all changes since, the delta's first key comes again. If it
     * does not, those rows are lost. Where SAP makes no new token, the old one stays, and rows come again at worst.
     */
    private DeltaToken delta(
            CapturedSubscription subscription,
            DeltaToken token,
            DeltaQueue queue,
            NetChanges changes,
            RunWriter writer) {
        QueueClaims.Claim claim = claim(subscription, queue);
        if (claim.isInheritedBy(subscription)) {
            throw ProblemCode.NEEDS_REINIT.because(
                    "The state database was restored or copied, so SAP's queue may have moved past its token.");
        }
        Long owedKey = claim.owedKey();
        AtomicBoolean firstKeyCame = new AtomicBoolean();
        Optional<DeltaToken> next = queue.readAfter(token, changes.needed(), (image, row) -> {
            if (!firstKeyCame.get()) {
                long key = changes.keyChecksum(row);
                if (owedKey == null) {
                    writer.commit(() -> claims.noteOwedKey(subscription, key));
                }
                firstKeyCame.set(owedKey == null || owedKey == key);
            }
            changes.add(image, row);
        });
        if (firstKeyCame.get()) {
            writer.withCompletion(() -> claims.noteOwedKey(subscription, null));
        } else if (owedKey != null) {
            throw ProblemCode.NEEDS_REINIT.because("A delta broke off, and SAP does not send its rows again.");
        }
        return next.orElse(token);
    }

    @Override
    public void release(CapturedSubscription subscription) {
        Optional<QueueClaims.Claim> claim = claims.find(subscription)
                .filter(found -> found.isOf(subscription) && found.started() && !found.isInheritedBy(subscription));
        try {
            if (claim.isPresent()) {
                DeltaQueue queue = queueOf(subscription, new Cancellation());
                if (queue.isSubscribed() && isOurs(claim.get(), queue)) {
                    queue.terminate();
                }
            }
        } catch (Problem problem) {
            // A service that is gone has no function left to end its queue with.
            if (problem.code() != ProblemCode.INVALID_DEFINITION) {
                throw problem;
            }
        }
        claims.remove(subscription);
    }

    /**
     * SAP cannot tell whether the original of a copied state database is alive, so a person has to. They name this
     * installation, because a copy also has the original's settings, and those cannot hold the copy's name.
     */
    private QueueClaims.Claim claim(CapturedSubscription subscription, DeltaQueue queue) {
        QueueClaims.Claim claim = claims.acquire(subscription);
        String installation = subscription.entity().installation();
        if (claim.isInheritedBy(subscription) && !queue.source().odp().mayTakeOver(installation)) {
            throw ProblemCode.CONFLICT.because(
                    "This state database is a copy or a restore of installation "
                            + claim.installation() + ", which may still read SAP's queue of "
                            + queue.set().service()
                            + ". If that installation is gone for good, add " + installation
                            + " to tidemark.odp.take-over, and the next run loads anew. To run beside it, use another SAP user.");
        }
        return claim;
    }

    private void claimForLoad(CapturedSubscription subscription, DeltaQueue queue) {
        QueueClaims.Claim claim = claim(subscription, queue);
        String service = queue.set().service();
        String entry = queue.source().name() + "/" + service;
        if (!claim.isInheritedBy(subscription)
                && queue.isSubscribed()
                && !isOurs(claim, queue)
                && !queue.source().odp().mayTakeOver(entry)) {
            throw ProblemCode.CONFLICT.because("Someone else has subscribed to " + service + " as this SAP user, and an"
                    + " initial load would void their tokens. Use another user, end their subscription in ODQMON, or"
                    + " add " + entry + " to tidemark.odp.take-over.");
        }
    }

    /** The queue is ours from our initial load until somebody else makes one. */
    private static boolean isOurs(QueueClaims.Claim claim, DeltaQueue queue) {
        String ours = claim.initialToken();
        return claim.started() && (ours == null || !queue.wasLoadedAfter(ours));
    }

    private static DeltaQueue queueOf(CapturedSubscription subscription, Cancellation cancellation) {
        OdpSource source = (OdpSource) subscription.source();
        return new DeltaQueue(source, source.entitySet(subscription.entity().origin(), cancellation), cancellation);
    }

    private static Position positionOf(DeltaToken token) {
        return new Position(token.value(), Json.write(new State(STATE_VERSION, token.value(), token.option())));
    }

    private static DeltaToken tokenOf(CaptureRequest captureRequest) {
        State state =
                Json.read(Objects.requireNonNull(captureRequest.position()).state(), State.class);
        if (state.version() != STATE_VERSION) {
            throw ProblemCode.NEEDS_REINIT.because("A newer version of Tidemark wrote this position.");
        }
        return new DeltaToken(state.token(), Objects.requireNonNullElse(state.option(), DeltaToken.USUAL_OPTION));
    }
}
