package dev.tidemark.embedded;

import dev.tidemark.capture.log.postgres.server.EventTriggers;
import dev.tidemark.capture.log.postgres.server.PublicationDdl;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Sources;
import dev.tidemark.store.journal.JournalName;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** A small shop that keeps changing, as the connection {@code shop}, an empty warehouse {@code dwh}, and a {@code lake}. */
final class DemoShop implements AutoCloseable {
    static final String ROLE = "demo";

    private static final Logger LOG = LoggerFactory.getLogger(DemoShop.class);
    private static final String SHOP = "shop";
    private static final String WAREHOUSE = "dwh";
    private static final String LAKE = "lake";

    private final ScheduledExecutorService clerk =
            Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("demo-shop-"));
    private final BuiltInPostgres postgres;
    private final Installation installation;
    private final TriggerSettings triggers;
    private final @Nullable Login shop;
    private boolean failing;

    DemoShop(
            EmbeddedSettings settings,
            BuiltInPostgres postgres,
            Sources sources,
            Installation installation,
            TriggerSettings triggers)
            throws IOException {
        this.postgres = postgres;
        this.installation = installation;
        this.triggers = triggers;
        boolean wanted =
                Objects.requireNonNullElse(settings.demo(), sources.all().isEmpty());
        this.shop = wanted ? open(sources) : null;
        if (wanted && sources.find(LAKE).isEmpty()) {
            sources.add(LAKE, ConnectionSettings.lake("file:///" + folderOfLake(settings)));
        }
    }

    /** Empty if the demo is off. */
    Optional<Login> login() {
        return Optional.ofNullable(shop);
    }

    /** Does a DBA's part for LOG. By now a copied installation has taken its new name. */
    @EventListener(ContextRefreshedEvent.class)
    void allowLogCapture() {
        if (shop != null) {
            PublicationDdl publication =
                    new PublicationDdl(new JournalName(installation.name(), SHOP).value(), triggers.lockTimeout());
            postgres.runAsSuperuser(
                    SHOP, "ALTER ROLE " + ROLE + " REPLICATION; " + new EventTriggers(publication).create(true));
        }
    }

    @Override
    public void close() {
        clerk.shutdownNow();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private Login open(Sources sources) throws IOException {
        if (sources.find(SHOP).isPresent() || sources.find(WAREHOUSE).isPresent()) {
            throw new FailureAnalyzedException(
                    "The demo needs the connection names " + SHOP + " and " + WAREHOUSE + ", and one is taken.",
                    "Rename your connection, or leave tidemark.embedded.demo unset.");
        }
        Login login = postgres.database(SHOP, ROLE);
        sources.add(SHOP, settingsOf(login));
        sources.add(WAREHOUSE, settingsOf(postgres.database(WAREHOUSE, ROLE)).asTarget());

        SingleConnectionDataSource session = login.session();
        JdbcTemplate sql = new JdbcTemplate(session);
        // Only an empty shop is filled: the user may have reshaped it.
        if (sql.queryForList("SELECT 1 FROM pg_tables WHERE schemaname = 'public'")
                .isEmpty()) {
            sql.execute(script("shop.sql"));
        }
        String step = script("shop-step.sql");
        clerk.scheduleWithFixedDelay(() -> trade(session, step), 0, 1, TimeUnit.SECONDS);
        return login;
    }

    private void trade(SingleConnectionDataSource session, String step) {
        try {
            new JdbcTemplate(session).execute(step);
            failing = false;
        } catch (DataAccessException e) {
            session.resetConnection();
            if (!failing && !clerk.isShutdown()) {
                LOG.warn("The demo shop stands still until its tables accept its changes again");
            }
            failing = true;
        }
    }

    /** Without its first slash, which a Windows path lacks too. */
    private static String folderOfLake(EmbeddedSettings settings) {
        return Path.of(settings.directory(), LAKE)
                .toAbsolutePath()
                .normalize()
                .toString()
                .replace(File.separatorChar, '/')
                .replaceFirst("^/", "");
    }

    private static ConnectionSettings settingsOf(Login login) {
        return ConnectionSettings.jdbc(login.getJdbcUrl(), login.role(), login.password());
    }

    private static String script(String name) throws IOException {
        return new ClassPathResource("demo/" + name).getContentAsString(StandardCharsets.UTF_8);
    }
}
