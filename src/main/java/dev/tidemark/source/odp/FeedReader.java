package dev.tidemark.source.odp;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One read of an entity set, through all its pages. A read that fails is never taken up again. */
final class FeedReader implements AutoCloseable {

    /** Tells whether a request that SAP has refused may be sent again. */
    interface Patience {
        Patience FOR_PACKAGES = (refusal, firstPage) -> GatewayErrors.hasCode(refusal, GatewayErrors.PACKAGE_NOT_READY);

        boolean allowsRetry(Problem refusal, boolean firstPage);
    }

    /** @param tracked whether SAP is to keep a queue for this read */
    record Request(QueryOptions options, boolean tracked, Patience patience) {

        static Request untracked(QueryOptions options) {
            return new Request(options, false, Patience.FOR_PACKAGES);
        }
    }

    private final OdpSource source;
    private final EntitySet set;
    private final Request request;
    private final Cancellation cancellation;
    private final Map<String, Integer> wanted = new HashMap<>();
    private final JsonRow row;
    private @Nullable QueryOptions nextPage;
    private @Nullable FeedPage page;
    private Optional<DeltaToken> token = Optional.empty();
    private boolean firstPage = true;
    private boolean trackingConfirmed;

    /** @param columns those to read; in the row, which has the set's positions, all others are NULL */
    FeedReader(
            OdpSource source, EntitySet set, Collection<String> columns, Request request, Cancellation cancellation) {
        this.source = source;
        this.set = set;
        this.request = request;
        this.cancellation = cancellation;
        columns.forEach(column -> wanted.put(column, set.positionOf(column)));
        row = new JsonRow(set.columns().size());
        nextPage = request.options();
    }

    JsonRow row() {
        return row;
    }

    /** Moves to the next record; null behind the last. */
    @Nullable
    RecordImage next() {
        while (nextPage != null) {
            if (page == null) {
                page = open(nextPage);
            }
            RecordImage image = page.next(row);
            if (image != null) {
                return image;
            }
            nextPage = follow(page, nextPage);
            close();
        }
        return null;
    }

    /** The token that ended the read, if SAP gave one. */
    Optional<DeltaToken> token() {
        return token;
    }

    boolean trackingConfirmed() {
        return trackingConfirmed;
    }

    private @Nullable QueryOptions follow(FeedPage finished, QueryOptions asked) {
        QueryOptions next = finished.link("__next");
        if (next != null && next.continuesRead() && !next.equals(asked)) {
            return next;
        }
        // Some systems put the closing token on __next. Following it would read, and lose, the next delta.
        if (next != null && (next.continuesRead() || next.token().isEmpty())) {
            throw source.gateway().errors().unexpected("has a __next link that leads to no later page");
        }
        QueryOptions delta = finished.link("__delta");
        QueryOptions closing = delta == null ? next : delta;
        token = closing == null ? Optional.empty() : closing.token();
        return null;
    }

    /** SAP answers 202 while it prepares a page. Nothing has been read then, so asking again loses nothing. */
    private FeedPage open(QueryOptions first) {
        Backoff backoff = new Backoff(source.odp().prepareTimeout(), cancellation);
        Gateway.Answer answer = request(first);
        for (QueryOptions options = first; answer.isPending(); answer = request(options)) {
            answer.close();
            options = answer.location().filter(QueryOptions::continuesRead).orElse(options);
            if (!backoff.pauseAtLeast(answer.retryAfter())) {
                throw ProblemCode.SOURCE_UNAVAILABLE.because(
                        "SAP needs longer to prepare " + set.name()
                                + " than tidemark.odp.prepare-timeout allows. Raise it, or check the extraction job in ODQMON.");
            }
        }
        firstPage = false;
        return new FeedPage(answer, source, set, wanted);
    }

    private Gateway.Answer request(QueryOptions options) {
        String prefer = (request.tracked() ? "odata.track-changes, " : "") + "odata.maxpagesize="
                + source.odp().pageSize();
        Backoff backoff = new Backoff(source.odp().busyTimeout(), cancellation);
        while (true) {
            try {
                Gateway.Answer answer =
                        source.gateway().extract(set.service(), set.name(), options, prefer, cancellation);
                trackingConfirmed |= answer.confirmsTracking();
                return answer;
            } catch (Problem refusal) {
                if (!request.patience().allowsRetry(refusal, firstPage) || !backoff.pause()) {
                    throw refusal;
                }
            }
        }
    }

    @Override
    public void close() {
        if (page != null) {
            page.close();
            page = null;
        }
    }
}
