package dev.tidemark.support;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Sources;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import tools.jackson.databind.JsonNode;

/**
 * The base of tests against the running service. All of them share one application context, which has no API keys.
 * Each class gets a source database of its own, and one instance serves all its methods.
 */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@ActiveProfiles("test")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ServiceTest {
    /** The state database of the shared context. */
    protected static final TestDatabase STATE = TestDatabase.create();

    protected Api api;
    protected int port;

    /** This class's source database, as the superuser. */
    protected TestDatabase db;

    /** The name of the connection to {@link #db}. */
    protected String connection;

    @Autowired
    protected Sources sources;

    @Autowired
    private ConfigurableApplicationContext sharedContext;

    private final Set<String> ownConnections = new HashSet<>();
    private final List<TestDatabase> ownDatabases = new ArrayList<>();

    @DynamicPropertySource
    static void useStateDatabase(DynamicPropertyRegistry properties) {
        properties.add("spring.datasource.url", STATE::url);
        properties.add("spring.datasource.username", STATE::user);
        properties.add("spring.datasource.password", STATE::password);
    }

    @BeforeAll
    final void openSourceDatabase() {
        TestPostgres.closeAtExit(sharedContext);
        port = sharedContext.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
        api = new Api(port);
        db = newDatabase();
        connection = connection(db);
    }

    /** Leaves nothing for the shared context to keep up. */
    @AfterAll
    final void removeWhatThisClassMade() {
        try {
            ownDatabases.forEach(TestDatabase::allowConnections);
            dropEntities();
        } finally {
            ownConnections.forEach(sources::remove);
            ownDatabases.forEach(TestDatabase::close);
        }
    }

    protected static String unique(String prefix) {
        return Unique.name(prefix);
    }

    /** Another database, which is dropped after this class. */
    protected final TestDatabase newDatabase() {
        TestDatabase database = TestDatabase.create();
        ownDatabases.add(database);
        return database;
    }

    /** Registers a connection as the database's role, such as {@code db.newRole()}, and gives its name. */
    protected final String connection(TestDatabase database) {
        return connection(database.settings());
    }

    /** Registers a connection, which is removed after this class with its entities and their subscriptions. */
    protected final String connection(ConnectionSettings settings) {
        String name = unique("connection");
        sources.add(name, settings);
        ownConnections.add(name);
        return name;
    }

    private void dropEntities() {
        for (JsonNode replication : api.items("/replications")) {
            if (ownConnections.contains(replication.path("connection").asString())) {
                api.delete("/replications/" + replication.path("name").asString());
            }
        }
        Set<String> entities = api.items("/entities").stream()
                .filter(entity ->
                        ownConnections.contains(entity.path("connection").asString()))
                .map(entity -> entity.path("name").asString())
                .collect(Collectors.toSet());
        for (JsonNode subscription : api.items("/subscriptions")) {
            String entity = subscription.path("entity").asString();
            if (entities.contains(entity)) {
                api.delete("/subscriptions/" + entity + "/"
                        + subscription.path("subscriber").asString() + "?force=true");
            }
        }
        entities.forEach(entity -> api.delete("/entities/" + entity));
    }
}
