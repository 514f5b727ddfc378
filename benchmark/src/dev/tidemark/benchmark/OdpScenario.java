package dev.tidemark.benchmark;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Gateway here makes its pages up, far faster than a real one, so this measures Tidemark's side alone. */
final class OdpScenario implements Scenario {
    private static final int PAGE_ROWS = 20_000;
    private static final int RECORDS_A_KEY = 2;
    private static final Pattern SKIP = Pattern.compile("skiptoken=(\\d+)");
    private static final String PROPERTIES = """
            <Property Name="CUSTOMER" Type="Edm.Int32"/><Property Name="CURRENCY" Type="Edm.String"/>
            <Property Name="ORDERED" Type="Edm.DateTime" sap:display-format="Date"/>
            <Property Name="CHANGED" Type="Edm.DateTimeOffset"/><Property Name="PAID" Type="Edm.Boolean"/>
            <Property Name="NOTE" Type="Edm.String"/><Property Name="REF" Type="Edm.String"/>""";

    @Override
    public String description() {
        return "a delta from a stand-in SAP Gateway, with each key twice";
    }

    @Override
    public void run(Lab lab) throws Exception {
        String metadata = Files.readString(Path.of("src/test/resources/odp/metadata.xml"))
                .replace("<!-- key -->", "<PropertyRef Name=\"ID\"/>")
                .replace("<!-- more properties -->", PROPERTIES);
        long keys = lab.rows() / RECORDS_A_KEY;
        HttpServer gateway =
                HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), Lab.freePort()), 0);
        gateway.createContext("/", exchange -> answer(exchange, metadata, keys));
        gateway.start();
        lab.closeLater(() -> gateway.stop(0));
        String url = "http://127.0.0.1:" + gateway.getAddress().getPort();

        Service service = lab.service(
                lab.database(), "--tidemark.connections.erp.kind=ODP", "--tidemark.connections.erp.url=" + url);
        service.put("/entities/orders", """
                {"connection":"erp","service":"ZORDERS_SRV","entitySet":"EntityOfZORDERS","delta":{"method":"ODP"}}""");
        String subscription = service.follow("orders", "reader");
        String pages = url + "/EntityOfZORDERS?deltatoken=D1&skiptoken=[0-" + (lab.rows() - 1) + ":" + PAGE_ROWS + "]";
        lab.race(
                "ODP delta, counted in SAP's records",
                Contender.of(
                        "curl, only fetching the pages",
                        lab.rows(),
                        round -> Command.run(Command.of(
                                List.of("curl", "--disable", "--noproxy", "*", "-fsS", "-o", "/dev/null", pages)))),
                Contender.of("Tidemark", lab.rows(), round -> service.delta(subscription + "/delta?ack=auto", keys))
                        .in(service.process()));
    }

    private static void answer(HttpExchange exchange, String metadata, long keys) throws IOException {
        String request = exchange.getRequestURI().toString();
        String body;
        if (request.contains("$metadata")) {
            body = metadata;
        } else if (request.contains("SubscribedTo")) {
            body = "{\"d\":{\"SubscribedTo\":{\"SubscribedFlag\":false}}}";
        } else {
            Matcher skip = SKIP.matcher(request);
            body = page(skip.find() ? Long.parseLong(skip.group(1)) : 0, request.contains("deltatoken") ? keys : 0);
        }
        byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(200, bytes.length);
        try (OutputStream out = exchange.getResponseBody()) {
            for (int at = 0; at < bytes.length; at += 65_536) {
                out.write(bytes, at, Math.min(65_536, bytes.length - at));
            }
        }
    }

    private static String page(long from, long keys) {
        long records = keys * RECORDS_A_KEY;
        long to = Math.min(from + PAGE_ROWS, records);
        StringBuilder page = new StringBuilder(PAGE_ROWS * 450).append("{\"d\":{\"results\":[");
        for (long i = from; i < to; i++) {
            // A prime stride scatters the keys, and a key's two records lie half a delta apart.
            long id = 1_000_000_000 + i * 7919 % keys;
            page.append((i == from ? "" : ",") + "{\"__metadata\":{\"uri\":\"EntityOfZORDERS('" + id
                    + "')\",\"type\":\"ZORDERS_SRV.Order\"},\"ID\":\"" + id + "\",\"REGION\":\"north\",\"AMOUNT\":\""
                    + i % 10_000 + ".25\",\"CUSTOMER\":" + id % 100_000 + ",\"CURRENCY\":\"EUR\","
                    + "\"ORDERED\":\"\\/Date(1722297600000)\\/\",\"CHANGED\":\"\\/Date(" + (1722297600000L + i)
                    + "+0000)\\/\",\"PAID\":true,\"NOTE\":\"Leave at the front desk for the buyer on ticket " + i
                    + "\",\"REF\":\"" + Long.toHexString(i * 0x9e3779b97f4a7c15L)
                    + "\",\"ODQ_CHANGEMODE\":\"U\",\"ODQ_ENTITYCNTR\":\"1\"}");
        }
        String link =
                to < records ? "\"__next\":\"?!deltatoken='D1'&$skiptoken=" + to : "\"__delta\":\"?!deltatoken='D1'";
        return page.append("],").append(link).append("\"}}").toString();
    }
}
