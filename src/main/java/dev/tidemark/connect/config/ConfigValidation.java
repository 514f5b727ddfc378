package dev.tidemark.connect.config;

import dev.tidemark.connect.client.RemoteReplication;
import dev.tidemark.connect.client.RemoteSubscription;
import dev.tidemark.connect.client.ServiceClient;
import dev.tidemark.connect.client.ServiceException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigValue;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Checks a proposed connector against the service, changing nothing, and puts each finding on its field. */
public final class ConfigValidation {
    private final Map<String, String> properties;
    private final Map<String, ConfigValue> fields;

    private ConfigValidation(Map<String, String> proposed) {
        properties = ConnectorSettings.withoutBlanks(proposed);
        fields = new LinkedHashMap<>(ConnectorSettings.DEFINITION.validateAll(properties));
    }

    public static Config check(Map<String, String> proposed) {
        ConfigValidation validation = new ConfigValidation(proposed);
        validation.check();
        return new Config(List.copyOf(validation.fields.values()));
    }

    /** Each stage needs the one before it to have passed. */
    private void check() {
        if (hasFindings()) {
            return;
        }
        ConnectorSettings settings = ConnectorSettings.of(properties);
        try {
            if (settings.entities().isEmpty()) {
                checkReplication(settings, settings.replication().orElseThrow());
                return;
            }
        } catch (ConfigException e) {
            report(ConnectorSettings.ENTITIES, e.getMessage());
            return;
        }
        checkOverrides(settings.entities());
        // A form is validated before it has a name.
        boolean named = properties.containsKey("name") || properties.containsKey(ConnectorSettings.SUBSCRIBER);
        try {
            String subscriber = named ? settings.subscriber() : null;
            if (!hasFindings()) {
                checkAgainstService(settings, subscriber);
            }
        } catch (ConfigException e) {
            report(ConnectorSettings.SUBSCRIBER, e.getMessage());
        } catch (ServiceException e) {
            report(
                    e.code().equals("UNAUTHENTICATED") ? ConnectorSettings.API_KEY : ConnectorSettings.URL,
                    e.getMessage());
        }
    }

    private void checkReplication(ConnectorSettings settings, RemoteReplication replication) {
        try {
            settings.replicationObstacle(replication)
                    .ifPresent(obstacle -> report(ConnectorSettings.REPLICATION, obstacle));
            checkOverrides(replication.tables().stream().map(TableTopic::nameOf).toList());
        } catch (ServiceException e) {
            String field = switch (e.code()) {
                case "UNAUTHENTICATED" -> ConnectorSettings.API_KEY;
                case "NOT_FOUND", "FORBIDDEN" -> ConnectorSettings.REPLICATION;
                default -> ConnectorSettings.URL;
            };
            report(field, e.getMessage());
        }
    }

    private void checkOverrides(List<String> entities) {
        Set<String> known = new HashSet<>();
        for (String entity : entities) {
            for (ConfigValue value : EntitySettings.DEFINITION.validate(EntitySettings.merge(entity, properties))) {
                known.add(EntitySettings.override(entity, value.name()));
                value.errorMessages().forEach(message -> report(entity, value.name(), message));
            }
        }
        for (String name : properties.keySet()) {
            if (name.startsWith("entity.") && !known.contains(name)) {
                report(
                        name,
                        "An override is entity.<name>.<setting>, with a name from %s and a setting from %s."
                                .formatted(entities, new TreeSet<>(EntitySettings.DEFINITION.names())));
            }
        }
    }

    private void checkAgainstService(ConnectorSettings settings, @Nullable String subscriber) {
        ServiceClient service = settings.newClient();
        // Every role may make this call, so that a 403 or 404 here is the URL's fault and not an entity's.
        service.call("GET", "/entities?limit=1", null);
        for (String entity : settings.entities()) {
            checkInitMode(settings.entity(entity));
            try {
                JsonNode definition = service.call("GET", "/entities/" + entity, null);
                checkColumns(settings.entity(entity), definition);
                if (subscriber != null) {
                    checkSubscription(new RemoteSubscription(service, entity, subscriber));
                }
            } catch (ServiceException e) {
                if (!e.code().equals("NOT_FOUND") && !e.code().equals("FORBIDDEN")) {
                    throw e;
                }
                report(ConnectorSettings.ENTITIES, entity + ": " + e.getMessage());
            }
        }
    }

    private void checkInitMode(EntitySettings settings) {
        JsonNode subscription = settings.subscription();
        boolean filtered = subscription.path("initMode").asString("").equals("FILTERED");
        if (filtered == subscription.path("initFilters").isEmpty()) {
            report(
                    settings.entity(),
                    EntitySettings.INIT_FILTERS,
                    settings.entity() + " needs both init.mode FILTERED and init.filters, or neither.");
        }
    }

    private void checkColumns(EntitySettings settings, JsonNode entity) {
        if (!entity.path("columns").isArray()) {
            throw ServiceException.foreign("The service does not describe an entity as Tidemark does.");
        }
        Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        entity.path("columns").forEach(column -> known.add(column.path("name").asString()));
        JsonNode subscription = settings.subscription();
        Map<String, List<String>> used = Map.of(
                EntitySettings.TEXT_COLUMNS, settings.textColumns(),
                EntitySettings.COLUMNS,
                        subscription
                                .path("columns")
                                .valueStream()
                                .map(JsonNode::asString)
                                .toList(),
                EntitySettings.FILTERS, subscription.path("filters").findValuesAsString("field"),
                EntitySettings.INIT_FILTERS, subscription.path("initFilters").findValuesAsString("field"));
        used.forEach((setting, columns) -> columns.stream()
                .filter(column -> !known.contains(column))
                .forEach(column -> report(
                        settings.entity(),
                        setting,
                        "%s has no column '%s'. Choose from %s.".formatted(settings.entity(), column, known))));
    }

    private void checkSubscription(RemoteSubscription subscription) {
        try {
            if (!subscription.spills() && requiresExactlyOnce()) {
                report(
                        ConnectorSettings.SUBSCRIBER,
                        subscription + " has no spill, so it cannot deliver exactly once. Set its spill to true.");
            }
        } catch (ServiceException e) {
            if (!e.code().equals("FORBIDDEN")) {
                throw e;
            }
            report(ConnectorSettings.SUBSCRIBER, e.getMessage());
        }
    }

    private boolean requiresExactlyOnce() {
        return properties.getOrDefault("exactly.once.support", "").strip().equalsIgnoreCase("required");
    }

    private boolean hasFindings() {
        return fields.values().stream().anyMatch(field -> !field.errorMessages().isEmpty());
    }

    /** Puts a finding on the entity's override, if it has one, or else on the general setting. */
    private void report(String entity, String setting, String message) {
        String override = EntitySettings.override(entity, setting);
        report(properties.containsKey(override) ? override : setting, message);
    }

    private void report(String field, @Nullable String message) {
        fields.computeIfAbsent(field, ConfigValue::new).addErrorMessage(message);
    }
}
