package dev.tidemark.source.odp;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tidemark.source.ConnectionSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** An SAP Gateway on loopback, with one ODP service. */
final class StandInGateway implements AutoCloseable {
    static final String SERVICE = "ZORDERS_SRV";
    static final String SET = "EntityOfZORDERS";
    static final String PASSWORD = "geheim:4711";

    private static final String PATH = "/sap/opu/odata/sap/" + SERVICE + "/";

    /** Where the closing token stands. */
    enum Closing {
        DELTA_LINK,
        NEXT_LINK,
        NOWHERE
    }

    /** Answers a request for a page in place of the queue. */
    interface Fault {
        void answer(HttpExchange exchange) throws IOException, InterruptedException;
    }

    private record Planned(int page, Fault fault) {}

    final StandInQueue queue = new StandInQueue();
    final List<String> requests = new CopyOnWriteArrayList<>();
    volatile Closing closing = Closing.DELTA_LINK;
    volatile String linkBase = "";
    volatile int pageRows = 3;
    volatile boolean tracks = true;
    volatile String keyProperties = "ID";
    volatile String moreProperties = "";
    volatile String tokenOption = "!deltatoken";

    /** While this holds any, each request for the list of tokens takes one as its answer. */
    final Queue<List<StandInQueue.Token>> outdatedTokenLists = new ConcurrentLinkedQueue<>();

    private final Queue<Planned> faults = new ConcurrentLinkedQueue<>();
    private final List<StandInQueue.Read> reads = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    StandInGateway() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", exchange -> {
            try {
                route(exchange);
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
            exchange.close();
        });
        server.setExecutor(threads);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    ConnectionSettings settings() {
        return settings(url(), PASSWORD);
    }

    static ConnectionSettings settings(String url, String password) {
        return new ConnectionSettings(
                url,
                "TIDEMARK",
                password,
                false,
                ConnectionSettings.Install.AUTO,
                ConnectionSettings.Kind.ODP,
                "1",
                4,
                false,
                false,
                null,
                null,
                null,
                Map.of());
    }

    /** The next request for this page of a read, counted from 1, meets the fault. */
    void onPage(int page, Fault fault) {
        faults.add(new Planned(page, fault));
    }

    static Fault refusal(int status, String code) {
        return exchange -> send(exchange, status, """
                {"error":{"code":"%s","message":{"lang":"en","value":"Order 4711 of Miller"}}}""".formatted(code));
    }

    static Fault accepted(Map<String, String> headers) {
        return exchange -> {
            headers.forEach(exchange.getResponseHeaders()::add);
            send(exchange, 202, "");
        };
    }

    /** The server closes the connection of a handler that throws. */
    static Fault drop() {
        return exchange -> {
            throw new IOException("dropped");
        };
    }

    static Fault dropInMidPage() {
        return exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("{\"d\":{\"results\":[{\"ID\":\"0".getBytes(StandardCharsets.UTF_8));
            exchange.getResponseBody().flush();
            throw new IOException("dropped");
        };
    }

    /** Stays silent until the Gateway is closed. */
    static Fault hang(AtomicBoolean reached) {
        return exchange -> {
            reached.set(true);
            new CountDownLatch(1).await();
        };
    }

    long initialLoads() {
        return requests.stream()
                .filter(request -> request.contains("track-changes") && !request.contains("token="))
                .count();
    }

    private void route(HttpExchange exchange) throws IOException, InterruptedException {
        String path = exchange.getRequestURI().getPath();
        String prefer = String.valueOf(exchange.getRequestHeaders().getFirst("Prefer"));
        Map<String, String> options = options(exchange);
        requests.add(path + " " + options + " " + prefer);
        String login = "Basic "
                + Base64.getEncoder().encodeToString(("TIDEMARK:" + PASSWORD).getBytes(StandardCharsets.UTF_8));
        if (!login.equals(exchange.getRequestHeaders().getFirst("Authorization"))
                || !"001".equals(options.get("sap-client"))) {
            send(exchange, 401, "<html>Logon failed</html>");
        } else if (path.endsWith("CATALOGSERVICE;v=2/ServiceCollection")) {
            send(exchange, 200, catalog(options.containsKey("$skiptoken")));
        } else if (path.matches(".*/ACME/S\\d+;v=0002/\\$metadata")) {
            send(exchange, 200, metadata());
        } else if (path.contains("ZBROKEN_SRV")) {
            refusal(500, "/IWFND/CM_COS/064").answer(exchange);
        } else {
            switch (path.startsWith(PATH) ? path.substring(PATH.length()) : "") {
                case "$metadata" -> send(exchange, 200, metadata());
                case SET -> page(exchange, options, tracks && prefer.contains("odata.track-changes"));
                case "SubscribedToEntityOfZORD" -> sendFlag(exchange, "SubscribedFlag", queue.isSubscribed());
                case "TerminateDeltasForEntityOfZORD" -> {
                    queue.terminate();
                    sendFlag(exchange, "ResultFlag", true);
                }
                case "DeltaLinksOfEntityOfZORD" -> send(exchange, 200, tokens());
                default -> refusal(403, "/IWFND/MED/170").answer(exchange);
            }
        }
    }

    private void page(HttpExchange exchange, Map<String, String> options, boolean tracked)
            throws IOException, InterruptedException {
        String[] skip = options.getOrDefault("$skiptoken", reads.size() + "+0").split("\\+");
        int number = Integer.parseInt(skip[0]);
        int from = Integer.parseInt(skip[1]);
        Planned planned = faults.peek();
        if (planned != null && planned.page() == from / pageRows + 1) {
            faults.remove().fault().answer(exchange);
            return;
        }
        // Either may change what a real system sends.
        if (options.containsKey("$select") || (tracked && options.containsKey("$top"))) {
            refusal(400, "STAND_IN/001").answer(exchange);
            return;
        }
        if (from == 0) {
            String token = options.get(tokenOption);
            StandInQueue.Read read =
                    token != null ? queue.after(token.replace("'", "")) : tracked ? queue.initialLoad() : queue.full();
            if (read == null) {
                refusal(400, "RSODP_ODATA/013").answer(exchange);
                return;
            }
            reads.add(read);
            if (tracked) {
                exchange.getResponseHeaders().add("Preference-Applied", "odata.track-changes");
            }
        }
        StandInQueue.Read read = reads.get(number);
        int to = Math.min(from + pageRows, read.records().size());
        String link = linkBase + SET + "?&";
        String end = "";
        if (to < read.records().size()) {
            end = ",\"__next\":\"" + link + "%24skiptoken=" + number + "+" + to + "\"";
        } else if (read.token() != null && closing != Closing.NOWHERE) {
            end = ",\"%s\":\"%s%s='%s'\""
                    .formatted(closing == Closing.NEXT_LINK ? "__next" : "__delta", link, tokenOption, read.token());
        }
        send(
                exchange,
                200,
                "{\"d\":{\"results\":[" + String.join(",", read.records().subList(from, to)) + "]" + end + "}}");
    }

    /** SAP's own services get technical names with a Z too, and no technical name needs to be the one in the URL. */
    private static String catalog(boolean secondPage) {
        Stream<String> paths = secondPage
                ? Stream.of("sap/ZGONE_SRV", "sap/ZBROKEN_SRV", "sap/" + SERVICE)
                : IntStream.range(10, 70).boxed().flatMap(n -> Stream.of("sap/API_" + n, "ACME/S" + n + ";v=0002"));
        String entries = paths.map(path -> """
                {"TechnicalServiceName":"Z%s","IsSapService":%s,
                 "ServiceUrl":"https://internal.invalid:44300/sap/opu/odata/%s"}""".formatted(path.replaceAll("\\W", "_"), path.contains("API_"), path))
                .collect(Collectors.joining(","));
        String next = secondPage ? "" : ",\"__next\":\"ServiceCollection?$skiptoken=120\"";
        return "{\"d\":{\"results\":[" + entries + "]" + next + "}}";
    }

    /** Newest first, since no order is promised. */
    private String tokens() {
        List<String> entries = new ArrayList<>();
        Objects.requireNonNullElseGet(outdatedTokenLists.poll(), queue::tokens)
                .forEach(token -> entries.add(0, """
                {"DeltaToken":"%s","CreatedAt":"\\/Date(1757864769000)\\/","IsInitialLoad":%s,
                 "ChangesAfter":{"__deferred":{"uri":"x"}}}""".formatted(token.value(), token.initial())));
        return "{\"d\":{\"results\":[" + String.join(",", entries) + "]}}";
    }

    private String metadata() throws IOException {
        try (InputStream template = StandInGateway.class.getResourceAsStream("/odp/metadata.xml")) {
            String key = Stream.of(keyProperties.split(","))
                    .map("<PropertyRef Name=\"%s\"/>"::formatted)
                    .collect(Collectors.joining());
            return new String(template.readAllBytes(), StandardCharsets.UTF_8)
                    .replace("<!-- key -->", key)
                    .replace("<!-- more properties -->", moreProperties);
        }
    }

    private static Map<String, String> options(HttpExchange exchange) {
        Map<String, String> options = new TreeMap<>();
        for (String option :
                String.valueOf(exchange.getRequestURI().getRawQuery()).split("&")) {
            String[] nameAndValue =
                    URLDecoder.decode(option, StandardCharsets.UTF_8).split("=", 2);
            options.put(nameAndValue[0], nameAndValue[nameAndValue.length - 1]);
        }
        return options;
    }

    private static void sendFlag(HttpExchange exchange, String name, boolean value) throws IOException {
        String function = exchange.getRequestURI().getPath().substring(PATH.length());
        send(exchange, 200, "{\"d\":{\"%s\":{\"%s\":%s}}}".formatted(function, name, value));
    }

    static void send(HttpExchange exchange, int status, String body) throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write(body.getBytes(StandardCharsets.UTF_8));
        }
        exchange.getResponseHeaders().add("Content-Encoding", "gzip");
        // On a kept connection, this server's separate headers and body would wait 40 ms for an acknowledgement.
        exchange.getResponseHeaders().add("Connection", "close");
        exchange.sendResponseHeaders(status, zipped.size());
        zipped.writeTo(exchange.getResponseBody());
    }

    /** An outage. */
    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
