package dev.tidemark.torture;

import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** A client of one subscription that hangs up, forgets to confirm, and writes down everything that it is given. */
final class Reader {
    /** The answers to a request that names a run which is gone. */
    private static final Set<String> VANISHED = Set.of("NOT_FOUND", "EXPIRED", "RUN_CANCELLED", "SPILL_UNREADABLE");

    private final Api api;
    private final String subscription;
    private final History history;
    private final boolean runsMayVanish;
    private final List<History.Row> received = new ArrayList<>();

    Reader(Api api, Feed feed, boolean runsMayVanish) {
        this.api = api;
        this.subscription = feed.subscription();
        this.history = feed.history();
        this.runsMayVanish = runsMayVanish;
    }

    void readCarelessly(Random random) {
        read(random.nextInt(4) == 0 ? random.nextInt(40) : Integer.MAX_VALUE, random.nextInt(6) != 0);
        if (random.nextBoolean()) {
            received.clear();
        }
        Fault.pause(Duration.ofMillis(200 + random.nextInt(1200)));
    }

    /** Tells whether it has read and confirmed a new run, which holds nothing. */
    boolean isCaughtUp() {
        received.clear();
        return read(Integer.MAX_VALUE, true);
    }

    /** Goes on behind the rows of a download that did not finish, if it has kept them. */
    private boolean read(int hangUpAfter, boolean confirm) {
        String after = received.isEmpty()
                ? ""
                : "&after=" + received.get(received.size() - 1).offset();
        try {
            HttpResponse<InputStream> delta = api.stream("POST", subscription + "/delta?offsets=true" + after);
            try (BufferedReader body =
                    new BufferedReader(new InputStreamReader(delta.body(), StandardCharsets.UTF_8))) {
                if (delta.statusCode() != 200) {
                    refused(Response.parse(body.lines().collect(Collectors.joining())), !after.isEmpty());
                    return false;
                }
                long run = Long.parseLong(header(delta, "Tidemark-Run"));
                received.removeIf(row -> row.offset().run() != run);
                if (body.lines().limit(hangUpAfter).map(this::receive).toList().size() == hangUpAfter) {
                    history.hungUp();
                    return false;
                }
                boolean empty = received.isEmpty();
                history.readWhole(run, header(delta, "Tidemark-Replace").equals("true"), received);
                received.clear();
                return confirm
                        && confirm(run)
                        && empty
                        && header(delta, "Tidemark-More").equals("false");
            }
        } catch (IOException | UncheckedIOException broken) {
            return false;
        }
    }

    private History.Row receive(String line) {
        History.Row row = History.Row.of(Response.parse(line));
        history.saw(row);
        received.add(row);
        return row;
    }

    private boolean confirm(long run) {
        Response ack = api.post(subscription + "/runs/" + run + "/ack");
        if (ack.status() != 200) {
            refused(ack.json(), true);
        }
        return ack.status() == 200;
    }

    private void refused(JsonNode problem, boolean namedARun) {
        received.clear();
        boolean vanished = runsMayVanish
                && namedARun
                && VANISHED.contains(problem.path("code").asString());
        if (!vanished && !problem.path("retryable").asBoolean(false)) {
            history.wasRefused(problem.toString());
        }
    }

    private static String header(HttpResponse<?> response, String name) {
        return response.headers().firstValue(name).orElseThrow();
    }
}
