package dev.tidemark.capture.odp;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.input.Json;
import dev.tidemark.input.Moment;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.odp.EntitySet;
import dev.tidemark.source.odp.FeedReader;
import dev.tidemark.source.odp.Gateway;
import dev.tidemark.source.odp.GatewayErrors;
import dev.tidemark.source.odp.OdpSource;
import dev.tidemark.source.odp.Options;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The subscription that SAP keeps for our user on one service. */
record DeltaQueue(OdpSource source, EntitySet set, Cancellation cancellation) {
    private static final int MAX_FLAG_BYTES = 64 * 1024;
    private static final int MOST_TOKENS = 200_000;
    private static final List<String> TOKEN_FIELDS = List.of("DeltaToken", "CreatedAt", "IsInitialLoad");

    record Token(String value, Instant createdAt, boolean initialLoad) {}

    static DeltaQueue of(CapturedSubscription subscription, Cancellation cancellation) {
        OdpSource source = (OdpSource) subscription.source();
        return new DeltaQueue(source, source.entitySet(subscription.entity().origin(), cancellation), cancellation);
    }

    boolean isSubscribed() {
        return call(set.requireHelpers().status(), "SubscribedFlag");
    }

    void terminate() {
        if (!call(set.requireHelpers().termination(), "ResultFlag") && isSubscribed()) {
            throw ProblemCode.SOURCE_ERROR.because(
                    "SAP did not end the subscription to " + set.service() + ". End it in ODQMON.");
        }
    }

    /** Oldest first. */
    List<Token> tokens() {
        EntitySet list = set.requireHelpers().tokens();
        List<String> present = Column.names(list.columns());
        List<String> fields = TOKEN_FIELDS.stream().filter(present::contains).toList();
        List<Token> tokens = new ArrayList<>();
        try (FeedReader subscription =
                new FeedReader(source, list, fields, FeedReader.Request.untracked(Options.JSON), cancellation)) {
            UnaryOperator<String> field = name ->
                    fields.contains(name) ? String.valueOf(subscription.row().text(present.indexOf(name))) : "";
            while (subscription.next() != null) {
                if (tokens.size() == MOST_TOKENS) {
                    throw source.gateway().errors().unexpected("lists more than " + MOST_TOKENS + " delta tokens");
                }
                Instant createdAt = Moment.read(field.apply("CreatedAt"))
                        .map(moment -> moment.instant(ZoneOffset.UTC))
                        .orElse(Instant.MIN);
                tokens.add(new Token(
                        field.apply("DeltaToken"),
                        createdAt,
                        field.apply("IsInitialLoad").equals("true")));
            }
        }
        tokens.sort(Comparator.comparing(Token::createdAt).thenComparing(Token::value));
        return tokens;
    }

    Optional<String> lastInitialLoad() {
        return tokens().stream().filter(Token::initialLoad).map(Token::value).reduce((older, newer) -> newer);
    }

    /**
     * The token right behind this one. A later one may stem from a read that we never stored, and would skip its rows.
     * A token begins with its time, which places one that SAP has stopped listing.
     */
    Optional<String> tokenAfter(String token) {
        List<Token> tokens = tokens();
        int listedAt = tokens.stream().map(Token::value).toList().indexOf(token);
        Optional<Token> next = tokens.stream()
                .skip(listedAt + 1L)
                .filter(later -> listedAt >= 0 || later.value().compareTo(token) > 0)
                .findFirst();
        if (next.isPresent() && next.get().initialLoad()) {
            throw tokenIsVoid();
        }
        return next.map(Token::value);
    }

    /** Every initial load makes a new queue, so its first request is never sent twice. */
    FeedReader.Request initialLoad() {
        return new FeedReader.Request(
                Options.JSON,
                true,
                (refusal, firstPage) -> !firstPage && FeedReader.Patience.FOR_PACKAGES.allowsRetry(refusal, false));
    }

    FeedReader.Request changesAfter(String token) {
        return new FeedReader.Request(Options.JSON.afterToken(token), true, (refusal, firstPage) -> {
            if (!GatewayErrors.hasCode(refusal, GatewayErrors.BUSY_OR_INVALID_TOKEN)) {
                return FeedReader.Patience.FOR_PACKAGES.allowsRetry(refusal, firstPage);
            }
            if (tokens().stream().map(Token::value).noneMatch(token::equals)) {
                throw tokenIsVoid();
            }
            return firstPage;
        });
    }

    private Problem tokenIsVoid() {
        return ProblemCode.NEEDS_REINIT.because("SAP no longer knows the delta token: it has expired, or the"
                + " subscription to " + set.service() + " was ended or loaded anew by someone else. Reinit.");
    }

    private boolean call(String function, String flag) {
        try (Gateway.Answer answer = source.gateway().ask(set.service(), function, Options.JSON, cancellation)) {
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
