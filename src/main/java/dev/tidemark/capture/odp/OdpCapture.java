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
import dev.tidemark.source.odp.FeedReader;
import dev.tidemark.source.odp.Image;
import dev.tidemark.source.odp.JsonRow;
import dev.tidemark.source.odp.LocalFilter;
import dev.tidemark.source.odp.OdpSource;
import dev.tidemark.source.odp.Options;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * SAP's own delta queue. A position is a delta token. It moves with the run's completion, so SAP never sees the next
 * token before all rows of this one are in the spill.
 */
@Component
class OdpCapture implements CaptureProvider {
    private static final int STATE_VERSION = 1;

    private record State(int version, String token) {}

    private final Claims claims;

    OdpCapture(Claims claims) {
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
        boolean allKey = relation.columns().size() > 1
                && entity.key().size() == relation.columns().size();
        return new Checked(
                entity.delta(),
                allKey
                        ? List.of("Every property is part of the key, so a changed value arrives as another row."
                                + " Give \"key\" with the columns that identify a row.")
                        : List.of());
    }

    @Override
    public void admit(CapturedSubscription subscription) {
        claimForLoad(subscription, DeltaQueue.of(subscription, new Cancellation()));
    }

    /** Pages cannot be matched across two requests, so no run goes on from a checkpoint. */
    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest captureRequest, @Nullable String memo) {
        return Plan.of(null, "{}").resumableIf(false);
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest captureRequest, Plan plan, RunWriter writer) {
        DeltaQueue queue = DeltaQueue.of(subscription, writer.cancellation());
        try (NetChanges changes = new NetChanges(
                queue.set(), subscription, captureRequest, queue.source().odp())) {
            // Before SAP is touched: the sink may refuse these columns.
            writer.begin(changes.delivered(), null);
            Plan result = switch (captureRequest.type()) {
                case INIT -> plan.leadingTo(positionOf(load(subscription, captureRequest, queue, changes, writer)));
                case DELTA -> delta(subscription, tokenOf(captureRequest), queue, changes, writer, plan);
                default -> {
                    Options options = LocalFilter.narrowing(queue.set(), captureRequest.filtersWith(subscription));
                    try (FeedReader reader = open(queue, changes.needed(), FeedReader.Request.untracked(options))) {
                        drain(reader, changes::add);
                    }
                    yield plan;
                }
            };
            return result.warning(changes.writeTo(writer));
        }
    }

    /** SAP has no initial load without data, so those rows are read and dropped. */
    private String load(
            CapturedSubscription subscription,
            CaptureRequest captureRequest,
            DeltaQueue queue,
            NetChanges changes,
            RunWriter writer) {
        claimForLoad(subscription, queue);
        writer.commit(() -> claims.noteLoadStarted(subscription));
        try (FeedReader reader =
                open(queue, captureRequest.withData() ? changes.needed() : Set.of(), queue.initialLoad())) {
            drain(reader, captureRequest.withData() ? changes::add : (image, row) -> {});
            String token = Optional.ofNullable(reader.token())
                    .or(() -> reader.trackingConfirmed() ? queue.lastInitialLoad() : Optional.empty())
                    .orElseThrow(() -> ProblemCode.SOURCE_ERROR.because("SAP gave no delta token for "
                            + queue.set().name() + ", so later changes would be missed. Check in ODQMON that the"
                            + " provider has deltas, and that no proxy removes the Prefer header."));
            writer.withCompletion(() -> claims.noteLoadComplete(subscription, token));
            return token;
        }
    }

    private Plan delta(
            CapturedSubscription subscription,
            String token,
            DeltaQueue queue,
            NetChanges changes,
            RunWriter writer,
            Plan plan) {
        try (FeedReader reader = open(queue, changes.needed(), queue.changesAfter(token))) {
            boolean hadRows = receive(subscription, reader, changes, writer);
            Optional<String> next = Optional.ofNullable(reader.token()).or(() -> queue.tokenAfter(token));
            return plan.leadingTo(positionOf(next.orElse(token)))
                    .selecting(token, next.orElse(token))
                    .warning(
                            next.isEmpty() && hadRows
                                    ? List.of("SAP gave no new delta token, so these rows may come again.")
                                    : List.of());
        }
    }

    /**
     * Tells whether there were rows. Whether SAP repeats a delta that broke off or sends all since, its first key comes
     * again; if it does not, those rows are lost.
     */
    private boolean receive(
            CapturedSubscription subscription, FeedReader reader, NetChanges changes, RunWriter writer) {
        Long owed = claims.acquire(subscription).owedKey();
        Image image = reader.next();
        boolean hadRows = image != null;
        if (hadRows && owed == null) {
            long firstKey = changes.keyChecksum(reader.row());
            writer.commit(() -> claims.noteOwedKey(subscription, firstKey));
        }
        for (; image != null; image = reader.next()) {
            if (owed != null && owed == changes.keyChecksum(reader.row())) {
                owed = null;
            }
            changes.add(image, reader.row());
        }
        if (owed != null) {
            throw ProblemCode.NEEDS_REINIT.because("A delta broke off, and SAP does not send its rows again."
                    + " Only a new initial load can bring them. Reinit.");
        }
        if (hadRows) {
            writer.withCompletion(() -> claims.noteOwedKey(subscription, null));
        }
        return hadRows;
    }

    @Override
    public void release(CapturedSubscription subscription) {
        Optional<Claims.Claim> claim =
                claims.find(subscription).filter(found -> found.isOf(subscription) && found.started());
        try {
            if (claim.isPresent()) {
                DeltaQueue queue = DeltaQueue.of(subscription, new Cancellation());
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

    private void claimForLoad(CapturedSubscription subscription, DeltaQueue queue) {
        Claims.Claim claim = claims.acquire(subscription);
        String connection = queue.source().name();
        String service = queue.set().service();
        if (queue.isSubscribed()
                && !isOurs(claim, queue)
                && !queue.source().odp().mayTakeOver(connection, service)) {
            throw ProblemCode.CONFLICT.because("Someone else has subscribed to " + service + " as this SAP user, and an"
                    + " initial load would void their tokens. Use another user, end their subscription in ODQMON, or"
                    + " add " + connection + "/" + service + " to tidemark.odp.take-over.");
        }
    }

    /** It is not if somebody has made an initial load since ours. */
    private static boolean isOurs(Claims.Claim claim, DeltaQueue queue) {
        String ours = claim.initialToken();
        return claim.started()
                && (ours == null || queue.lastInitialLoad().orElse(ours).equals(ours));
    }

    private static FeedReader open(DeltaQueue queue, Set<String> columns, FeedReader.Request request) {
        return new FeedReader(queue.source(), queue.set(), columns, request, queue.cancellation());
    }

    private static void drain(FeedReader reader, BiConsumer<Image, JsonRow> action) {
        for (Image image = reader.next(); image != null; image = reader.next()) {
            action.accept(image, reader.row());
        }
    }

    private static Position positionOf(String token) {
        return new Position(token, Json.write(new State(STATE_VERSION, token)));
    }

    private static String tokenOf(CaptureRequest captureRequest) {
        State state =
                Json.read(Objects.requireNonNull(captureRequest.position()).state(), State.class);
        if (state.version() != STATE_VERSION) {
            throw ProblemCode.NEEDS_REINIT.because(
                    "A newer version of Tidemark wrote this position. Upgrade, or reinit.");
        }
        return state.token();
    }
}
