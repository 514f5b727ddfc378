package dev.tidemark.source.odp;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One read of an entity set, through all its pages. A read that fails is never taken up again. */
public final class FeedReader implements AutoCloseable {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    /** Tells whether a request that SAP has refused may be sent again. */
    public interface Patience {
        Patience FOR_PACKAGES = (refusal, firstPage) -> GatewayErrors.hasCode(refusal, GatewayErrors.PACKAGE_NOT_READY);

        boolean allowsRetry(Problem refusal, boolean firstPage);
    }

    /** @param tracked whether SAP is to keep a queue for this read */
    public record Request(Options options, boolean tracked, Patience patience) {

        public static Request untracked(Options options) {
            return new Request(options, false, Patience.FOR_PACKAGES);
        }
    }

    private final OdpSource source;
    private final EntitySet set;
    private final Request request;
    private final Cancellation cancellation;
    private final Map<String, Integer> wanted = new HashMap<>();
    private final JsonRow row;
    private @Nullable Options nextPage;
    private @Nullable FeedPage page;
    private @Nullable String token;
    private boolean firstPage = true;
    private boolean trackingConfirmed;

    /** @param columns those to read; in the row, which has the set's positions, all others are NULL */
    public FeedReader(
            OdpSource source, EntitySet set, Collection<String> columns, Request request, Cancellation cancellation) {
        this.source = source;
        this.set = set;
        this.request = request;
        this.cancellation = cancellation;
        columns.forEach(column -> wanted.put(column, set.positionOf(column)));
        row = new JsonRow(set.columns().size());
        nextPage = request.options();
    }

    public JsonRow row() {
        return row;
    }

    /** Moves to the next record; null behind the last. */
    public @Nullable Image next() {
        while (nextPage != null) {
            if (page == null) {
                page = open(nextPage);
            }
            Image image = page.next(row);
            if (image != null) {
                return image;
            }
            nextPage = follow(page, nextPage);
            close();
        }
        return null;
    }

    /** The token that ended the read; null if SAP gave none. */
    public @Nullable String token() {
        return token;
    }

    public boolean trackingConfirmed() {
        return trackingConfirmed;
    }

    private @Nullable Options follow(FeedPage finished, Options asked) {
        Options next = finished.link("__next");
        if (next != null && next.continuesRead() && !next.equals(asked)) {
            return next;
        }
        // Some systems put the closing token on __next. Following it would read, and lose, the next delta.
        if (next != null && (next.continuesRead() || next.token() == null)) {
            throw source.gateway().errors().unexpected("has a __next link that leads to no later page");
        }
        Options delta = finished.link("__delta");
        Options closing = delta == null ? next : delta;
        token = closing == null ? null : closing.token();
        return null;
    }

    private FeedPage open(Options options) {
        String prefer = (request.tracked() ? "odata.track-changes, " : "") + "odata.maxpagesize="
                + source.odp().pageSize();
        long deadline = System.nanoTime() + source.odp().busyTimeout().toNanos();
        for (long pause = FIRST_PAUSE.toMillis(); ; pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
            try {
                Gateway.Answer answer =
                        source.gateway().extract(set.service(), set.name(), options, prefer, cancellation);
                trackingConfirmed |= answer.confirmsTracking();
                firstPage = false;
                return new FeedPage(answer, source, set, wanted);
            } catch (Problem refusal) {
                if (!request.patience().allowsRetry(refusal, firstPage) || System.nanoTime() - deadline > 0) {
                    throw refusal;
                }
            }
            pause(pause);
        }
    }

    private void pause(long millis) {
        CountDownLatch cancelled = new CountDownLatch(1);
        Runnable withdraw = cancellation.onCancel(cancelled::countDown);
        try {
            if (cancelled.await(millis, TimeUnit.MILLISECONDS)) {
                cancellation.check();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ProblemCode.INTERRUPTED.because("The read was stopped. Ask again to go on.");
        } finally {
            withdraw.run();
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
