package dev.tidemark.source.odp;

import dev.tidemark.input.Json;
import dev.tidemark.input.Moment;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The subscription that SAP keeps for our user on one service. SAP goes on listing the tokens of an ended subscription
 * for some minutes, so a listed token counts only if it is newer than one that we know.
 */
public record DeltaQueue(OdpSource source, EntitySet set, Cancellation cancellation) {
    private static final int MAX_FLAG_BYTES = 64 * 1024;
    private static final int MOST_TOKENS = 200_000;
    private static final List<String> TOKEN_FIELDS = List.of("DeltaToken", "CreatedAt", "IsInitialLoad");

    private record Listed(String value, Instant createdAt, boolean initialLoad) {}

    public boolean isSubscribed() {
        return call(set.requireHelpers().status(), "SubscribedFlag");
    }

    public void terminate() {
        if (!call(set.requireHelpers().termination(), "ResultFlag") && isSubscribed()) {
            throw ProblemCode.SOURCE_ERROR.because(
                    "SAP did not end the subscription to " + set.service() + ". End it in ODQMON.");
        }
    }

    /** Whether an initial load has replaced the subscription that this token belongs to. */
    public boolean wasLoadedAfter(String token) {
        return newestLoadAfter(List.of(token)).isPresent();
    }

    /** Reads without tracking, which leaves the queue alone. SAP may send rows that the filters do not match. */
    public void readAll(Set<String> columns, List<Filter> filters, BiConsumer<RecordImage, JsonRow> records) {
        read(columns, FeedReader.Request.untracked(LocalFilter.narrowing(set, filters)), records);
    }

    /** Replaces the subscription by an initial load, and returns the token behind that load. */
    public DeltaToken load(Set<String> columns, BiConsumer<RecordImage, JsonRow> records) {
        List<String> older = tokens().stream().map(Listed::value).toList();
        // Every initial load makes a new queue, so a first request that failed is never sent again.
        FeedReader.Patience laterPages =
                (refusal, firstPage) -> !firstPage && FeedReader.Patience.FOR_PACKAGES.allowsRetry(refusal, false);
        FeedReader finished = read(columns, new FeedReader.Request(QueryOptions.JSON, true, laterPages), records);

        Optional<DeltaToken> token = finished.token().filter(linked -> linked.isNewerThanAll(older));
        Backoff backoff = new Backoff(source.odp().busyTimeout(), cancellation);
        while (token.isEmpty() && finished.trackingConfirmed()) {
            token = newestLoadAfter(older);
            if (token.isEmpty() && !backoff.pause()) {
                break;
            }
        }
        return token.orElseThrow(() -> ProblemCode.SOURCE_ERROR.because("SAP gave no delta token for this load of "
                + set.name() + ", so later changes would be missed. Check in ODQMON that the provider has deltas, and"
                + " that no proxy removes the Prefer header."));
    }

    /** Reads the changes behind a token, and returns the next token if SAP made one. */
    public Optional<DeltaToken> readAfter(
            DeltaToken token, Set<String> columns, BiConsumer<RecordImage, JsonRow> records) {
        FeedReader.Patience patience = (refusal, firstPage) -> {
            boolean busy = GatewayErrors.hasCode(refusal, GatewayErrors.BUSY_OR_INVALID_TOKEN);
            // Systems differ in how they refuse a void token, so the list of tokens decides.
            if ((busy || refusal.code() == ProblemCode.SOURCE_ERROR) && isVoid(token.value())) {
                throw tokenIsVoid();
            }
            return busy ? firstPage : FeedReader.Patience.FOR_PACKAGES.allowsRetry(refusal, firstPage);
        };
        return read(columns, new FeedReader.Request(QueryOptions.JSON.after(token), true, patience), records)
                .token()
                .or(() -> tokenAfter(token.value()).map(next -> new DeltaToken(next, token.option())));
    }

    private FeedReader read(Set<String> columns, FeedReader.Request request, BiConsumer<RecordImage, JsonRow> records) {
        try (FeedReader reader = new FeedReader(source, set, columns, request, cancellation)) {
            for (RecordImage image = reader.next(); image != null; image = reader.next()) {
                records.accept(image, reader.row());
            }
            return reader;
        }
    }

    private boolean isVoid(String token) {
        return tokens().stream().map(Listed::value).noneMatch(token::equals) || wasLoadedAfter(token);
    }

    private Optional<DeltaToken> newestLoadAfter(List<String> older) {
        return tokens().stream()
                .filter(Listed::initialLoad)
                .map(listed -> new DeltaToken(listed.value(), DeltaToken.USUAL_OPTION))
                .filter(token -> token.isNewerThanAll(older))
                .reduce((earlier, later) -> later);
    }

    /**
     * Finds the token right behind this one. A later one may stem from a read that we never stored, and would skip its
     * rows. A token begins with its time, which places one that SAP has stopped listing.
     */
    private Optional<String> tokenAfter(String token) {
        List<Listed> tokens = tokens();
        int listedAt = tokens.stream().map(Listed::value).toList().indexOf(token);
        Optional<Listed> next = tokens.stream()
                .skip(listedAt + 1L)
                .filter(later -> listedAt >= 0 || later.value().compareTo(token) > 0)
                .findFirst();
        if (next.isPresent() && next.get().initialLoad()) {
            throw tokenIsVoid();
        }
        return next.map(Listed::value);
    }

    /** Lists the tokens, oldest first. */
    private List<Listed> tokens() {
        EntitySet list = set.requireHelpers().tokens();
        List<String> present = Column.names(list.columns());
        List<String> fields = TOKEN_FIELDS.stream().filter(present::contains).toList();
        List<Listed> tokens = new ArrayList<>();
        try (FeedReader entries =
                new FeedReader(source, list, fields, FeedReader.Request.untracked(QueryOptions.JSON), cancellation)) {
            UnaryOperator<String> field =
                    name -> fields.contains(name) ? String.valueOf(entries.row().text(present.indexOf(name))) : "";
            while (entries.next() != null) {
                if (tokens.size() == MOST_TOKENS) {
                    throw source.gateway().errors().unexpected("lists more than " + MOST_TOKENS + " delta tokens");
                }
                Instant createdAt = Moment.read(field.apply("CreatedAt"))
                        .map(moment -> moment.instant(ZoneOffset.UTC))
                        .orElse(Instant.MIN);
                tokens.add(new Listed(
                        field.apply("DeltaToken"),
                        createdAt,
                        field.apply("IsInitialLoad").equals("true")));
            }
        }
        tokens.sort(Comparator.comparing(Listed::createdAt).thenComparing(Listed::value));
        return tokens;
    }

    private Problem tokenIsVoid() {
        return ProblemCode.NEEDS_REINIT.because("SAP no longer knows the delta token: it has expired, or the"
                + " subscription to " + set.service() + " was ended or loaded anew by someone else.");
    }

    private boolean call(String function, String flag) {
        try (Gateway.Answer answer = source.gateway().ask(set.service(), function, QueryOptions.JSON, cancellation)) {
            try {
                JsonNode value =
                        Json.MAPPER.readTree(answer.readAll(MAX_FLAG_BYTES)).findValue(flag);
                if (value == null || !value.isBoolean()) {
                    throw source.gateway().errors().unexpected("to " + function + " has no " + flag);
                }
                return value.booleanValue();
            } catch (JacksonException e) {
                throw answer.broken(e);
            }
        }
    }
}
