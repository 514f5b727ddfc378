package dev.tidemark.api.security;

import dev.tidemark.observability.notification.WebhookReceiver;
import dev.tidemark.support.Api;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import dev.tidemark.support.TestPostgres;
import dev.tidemark.support.Unique;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** One service with keys, an issuer and JSON logs, started on first use and shared by all tests that need callers. */
public final class KeyedService {
    public static final String ADMIN = "admin-secret-0123456789abcdef";
    public static final String VIEWER = "viewer secret: with ' and \" and \\";

    /** Reaches every name that starts with {@code own}. */
    public static final String CONSUMER = "consumer-secret-0123456789abcdef";

    /** The key {@code nightly}, a consumer with no lists. */
    static final String PLAIN_CONSUMER = "nightly-secret-0123456789abcdef";

    /** Behind the connection {@code shop}. */
    public static final TestDatabase SOURCE = TestDatabase.create();

    public static final WebhookReceiver WEBHOOK = new WebhookReceiver();

    static final StandInIssuer ISSUER = new StandInIssuer();

    private static final String KEYS = "tidemark.security.keys.";
    private static final ServiceProcess SERVICE = ServiceProcess.on(TestDatabase.create())
            .withConnection("shop", SOURCE)
            .with("tidemark.connections.shop.target", true)
            .with("server.address", "127.0.0.1")
            .withEnvironment("TIDEMARK_NOTIFY_URL", WEBHOOK.url() + "/hook-token\n")
            .with("logging.structured.format.console", "ecs")
            .withEnvironment("TIDEMARK_SECURITY_KEYS_OPS_SECRET", ADMIN + "\n")
            .withEnvironment("TIDEMARK_SECURITY_KEYS_OPS_ROLE", "admin")
            .with(KEYS + "on-call.secret", VIEWER)
            .with(KEYS + "on-call.role", "VIEWER")
            .with(KEYS + "etl.secret", CONSUMER)
            .with(KEYS + "etl.role", "CONSUMER")
            .with(KEYS + "etl.subscribers", "spare, own*")
            .with(KEYS + "etl.entities[0]", "own*")
            .with(KEYS + "etl.areas", "own*")
            .with(KEYS + "etl.characteristics", "own*")
            .with(KEYS + "etl.replications", "own*")
            .with(KEYS + "nightly.secret", PLAIN_CONSUMER)
            .with(KEYS + "nightly.role", "CONSUMER")
            .with("spring.security.oauth2.resourceserver.jwt.issuer-uri", ISSUER.url())
            .with("spring.security.oauth2.resourceserver.jwt.audiences", StandInIssuer.AUDIENCE)
            .start();

    static {
        TestPostgres.closeAtExit(ISSUER);
        TestPostgres.closeAtExit(WEBHOOK);
        TestPostgres.closeAtExit(SERVICE);
    }

    private KeyedService() {}

    public static Api anonymous() {
        return SERVICE.api();
    }

    public static Api as(String secret) {
        return anonymous().bearer(secret);
    }

    /** Defines an entity over a new table with one row, and gives its name. */
    public static String newEntity(String prefix) {
        String name = Unique.name(prefix);
        SOURCE.execute("CREATE TABLE " + name + " (id int PRIMARY KEY); INSERT INTO " + name + " VALUES (1)");
        as(ADMIN).put("/entities/" + name, """
                {"connection": "shop", "table": "%s", "delta": {"method": "NUMERIC", "field": "id"}}
                """, name).expect(201);
        return name;
    }

    public static String log() {
        return SERVICE.log();
    }

    static List<JsonNode> logEvents() {
        return log().lines()
                .filter(line -> line.startsWith("{") && line.endsWith("}"))
                .map(Response::parse)
                .toList();
    }
}
