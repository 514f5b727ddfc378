package dev.tidemark.connect.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import dev.tidemark.connect.client.RemoteReplication;
import dev.tidemark.connect.client.ServiceClient;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The settings of a connector as a whole. */
public final class ConnectorSettings {
    static final String URL = "tidemark.url";
    static final String API_KEY = "tidemark.api.key";
    static final String SUBSCRIBER = "tidemark.subscriber";
    public static final String ENTITIES = "tidemark.entities";
    static final String REPLICATION = "replication";
    private static final String TIMEOUT = "tidemark.timeout.ms";
    private static final String LONGEST_BACKOFF = "tidemark.backoff.max.ms";

    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");

    public static final ConfigDef DEFINITION = EntitySettings.define(new ConfigDef()
            .define(
                    URL,
                    ConfigDef.Type.STRING,
                    ConfigDef.NO_DEFAULT_VALUE,
                    (name, url) -> origin((String) url),
                    HIGH,
                    "The service, such as https://tidemark.example.com.")
            .define(
                    API_KEY,
                    ConfigDef.Type.PASSWORD,
                    null,
                    (name, key) -> bearerToken((Password) key),
                    HIGH,
                    "An API key that may read the subscriptions.")
            .define(
                    ENTITIES,
                    ConfigDef.Type.LIST,
                    null,
                    (name, entities) -> Optional.ofNullable((List<?>) entities).ifPresent(ConnectorSettings::names),
                    HIGH,
                    "The entities to read. They are spread over the tasks.")
            .define(
                    REPLICATION,
                    ConfigDef.Type.STRING,
                    null,
                    ConnectorSettings::requireName,
                    HIGH,
                    "A replication to read in place of entities, with a topic for each table.")
            .define(
                    SUBSCRIBER,
                    ConfigDef.Type.STRING,
                    null,
                    MEDIUM,
                    "The subscriber's name; by default the connector's.")
            .define(
                    TIMEOUT,
                    ConfigDef.Type.INT,
                    60_000,
                    Range.atLeast(2_000),
                    LOW,
                    "How long the service may stay silent.")
            .define(
                    LONGEST_BACKOFF,
                    ConfigDef.Type.INT,
                    30_000,
                    Range.atLeast(1),
                    LOW,
                    "The longest pause between retries."));

    private final Map<String, String> properties;
    private final AbstractConfig parsed;

    private ConnectorSettings(Map<String, String> properties) {
        this.properties = properties;
        parsed = new AbstractConfig(DEFINITION, properties, false);
    }

    public static ConnectorSettings of(Map<String, String> properties) {
        return new ConnectorSettings(withoutBlanks(properties));
    }

    /** Forms send a field that was left empty as "". An empty override stays: it undoes the general setting. */
    static Map<String, String> withoutBlanks(Map<String, String> properties) {
        Map<String, String> given = new HashMap<>(properties);
        given.values().removeIf(Objects::isNull);
        given.entrySet()
                .removeIf(entry ->
                        entry.getValue().isBlank() && DEFINITION.names().contains(entry.getKey()));
        return given;
    }

    public ServiceClient newClient() {
        return new ServiceClient(
                origin(parsed.getString(URL)),
                bearerToken(parsed.getPassword(API_KEY)),
                Duration.ofMillis(parsed.getInt(TIMEOUT)));
    }

    /** There are none if a replication is read. */
    public List<String> entities() {
        boolean replicates = parsed.getString(REPLICATION) != null;
        if (replicates == (parsed.getList(ENTITIES) != null)) {
            throw new ConfigException("Give either " + ENTITIES + " or " + REPLICATION + ".");
        }
        return replicates ? List.of() : names(parsed.getList(ENTITIES));
    }

    public Optional<RemoteReplication> replication() {
        return Optional.ofNullable(parsed.getString(REPLICATION)).map(name -> new RemoteReplication(newClient(), name));
    }

    /** Says why the replication cannot be read with these settings, if that is so. */
    public Optional<String> replicationObstacle(RemoteReplication replication) {
        if (general().toleratesErrors()) {
            return Optional.of(
                    "With errors.tolerance=all, a run would be confirmed without the rows that Connect drops. Set it to none.");
        }
        return properties.keySet().stream()
                .filter(EntitySettings::isOnlyForEntities)
                .sorted()
                .findFirst()
                .map(setting -> setting + " does not apply to a replication, whose own definition says what is read.")
                .or(() -> replication.obstacle(general().deletesOnReplace()));
    }

    /** The settings without any override. */
    public EntitySettings general() {
        return entity("");
    }

    public EntitySettings table(String table) {
        return entity(TableTopic.nameOf(table));
    }

    public String subscriber() {
        String name = Objects.requireNonNullElse(parsed.getString(SUBSCRIBER), properties.getOrDefault("name", ""));
        if (!NAME.matcher(name).matches()) {
            throw new ConfigException(
                    "The subscriber's name '%s' must match %s. Set %s, or the connector's name is used."
                            .formatted(name, NAME, SUBSCRIBER));
        }
        return name;
    }

    public Duration longestBackoff() {
        return Duration.ofMillis(parsed.getInt(LONGEST_BACKOFF));
    }

    public EntitySettings entity(String entity) {
        return EntitySettings.of(entity, properties);
    }

    private static void requireName(String setting, @Nullable Object name) {
        if (name != null && !NAME.matcher(name.toString()).matches()) {
            throw new ConfigException(setting, name, "Give a name that matches " + NAME + ".");
        }
    }

    private static String origin(@Nullable String url) {
        try {
            URI uri = URI.create(Objects.requireNonNullElse(url, ""));
            if (uri.getHost() != null
                    && uri.getPort() <= 65_535
                    && uri.toString().matches("(?i)https?://[^@?#]+")) {
                return uri.toString().replaceFirst("(/api/v1)?/*$", "");
            }
        } catch (IllegalArgumentException e) {
            throw badUrl();
        }
        throw badUrl();
    }

    /** The message does not quote the URL, which may hold a password. */
    private static ConfigException badUrl() {
        return new ConfigException(URL + " must look like http://host:8080, with no user, password or query.");
    }

    private static Optional<String> bearerToken(@Nullable Password key) {
        Optional<String> token =
                Optional.ofNullable(key).map(given -> given.value().strip());
        if (token.isPresent() && !token.get().matches("\\p{Print}+")) {
            throw new ConfigException(API_KEY + " holds a character that an HTTP header cannot carry.");
        }
        return token;
    }

    private static List<String> names(@Nullable List<?> given) {
        List<String> names = Stream.ofNullable(given)
                .flatMap(List::stream)
                .map(Object::toString)
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
        if (names.isEmpty() || !names.stream().allMatch(NAME.asMatchPredicate())) {
            throw new ConfigException(ENTITIES, given, "Give names that match " + NAME + ", with commas between them.");
        }
        return names;
    }
}
