package dev.tidemark.embedded;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;

/** Tells a new user where to go next. */
final class Welcome {
    private static final Logger LOG = LoggerFactory.getLogger(Welcome.class);

    private static final String ADDRESSES = """


            Tidemark is running.

              Swagger UI  %1$s/swagger-ui.html
              Monitor     %1$s/
              Manual      %1$s/manual
            """;

    private static final String DEMO = """

            The demo shop changes every second. Define an entity, then repeat the second call:
            it gives all orders the first time, and from then on what changed, deletes included.

            curl -X PUT %1$s/api/v1/entities/orders -H 'Content-Type: application/json' \\
              -d '{"connection":"shop","table":"public.orders","delta":{"method":"TRIGGER"}}'
            curl -X POST '%1$s/api/v1/subscriptions/orders/me/delta?ack=auto'

            To change the shop yourself:

            PGPASSWORD=$(cat '%2$s') psql -h %3$s -p %4$d -U %5$s %6$s
            """;

    private final BuiltInPostgres postgres;
    private final DemoShop demo;
    private final Environment environment;

    Welcome(BuiltInPostgres postgres, DemoShop demo, Environment environment) {
        this.postgres = postgres;
        this.demo = demo;
        this.environment = environment;
    }

    @EventListener(ApplicationReadyEvent.class)
    void print() {
        String scheme = environment.containsProperty("server.ssl.key-store")
                        || environment.containsProperty("server.ssl.certificate")
                        || environment.containsProperty("server.ssl.bundle")
                ? "https"
                : "http";
        String address = scheme + "://localhost:" + environment.getProperty("local.server.port")
                + environment.getProperty("server.servlet.context-path", "");
        String firstSteps = demo.login()
                .map(shop -> DEMO.formatted(
                        address,
                        postgres.passwordFile(shop.role()).toString().replace("'", "'\\''"),
                        BuiltInPostgres.HOST,
                        shop.port(),
                        shop.role(),
                        shop.database()))
                .orElse("");
        LOG.info("{}{}", ADDRESSES.formatted(address), firstSteps);
    }
}
