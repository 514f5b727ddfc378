package dev.tidemark.connect.config;

import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import dev.tidemark.connect.client.ServiceClient;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.CaseInsensitiveValidString;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The settings that {@code entity.<name>.<setting>} can override, as they hold for one entity.
 *
 * @param subscription the fields of the subscription that the connector sets
 * @param toleratesErrors whether Connect drops a record that fails, under {@code errors.tolerance=all}
 */
public record EntitySettings(
        String entity,
        String topic,
        ObjectNode subscription,
        PollSchedule schedule,
        Format format,
        boolean deletesOnReplace,
        boolean tombstones,
        boolean cutsToMillis,
        List<String> textColumns,
        int batchRows,
        int maxRecordBytes,
        boolean toleratesErrors) {

    /** What a record's value is. */
    public enum Format {
        STRUCT,
        JSON,
        DEBEZIUM
    }

    static final String INIT_MODE = "init.mode";
    static final String FILTERS = "filters";
    static final String INIT_FILTERS = "init.filters";
    static final String COLUMNS = "columns";
    public static final String TEXT_COLUMNS = "text.columns";
    public static final String MAX_RECORD_BYTES = "max.record.bytes";
    public static final String PRODUCER_LIMIT = "producer.override.max.request.size";
    private static final int KAFKAS_DEFAULT_LIMIT = 1 << 20;
    private static final String DELETES_ON_REPLACE = "deletes.on.replace";
    private static final String TOPIC_PREFIX = "topic.prefix";
    private static final String PACKAGE_BYTES = "package.bytes";
    private static final String INTERVAL = "poll.interval.ms";
    private static final String CRON = "cron";
    private static final String CRON_ZONE = "cron.zone";
    private static final String FORMAT = "format";
    private static final String VERSIONS = "versions";
    private static final String TOMBSTONES = "tombstones.on.delete";
    private static final String TIME_PRECISION = "time.precision";
    private static final String BATCH_ROWS = "batch.rows";

    private static final List<String> INIT_MODES = List.of("WITH_DATA", "WITHOUT_DATA", "FILTERED", "FULL_EACH_RUN");

    static final ConfigDef DEFINITION = define(new ConfigDef());

    static ConfigDef define(ConfigDef definition) {
        return defineRecords(defineReading(definition));
    }

    private static void positive(String name, @Nullable Object value) {
        Optional.ofNullable(value).ifPresent(given -> Range.atLeast(1).ensureValid(name, given));
    }

    private static ConfigDef defineReading(ConfigDef definition) {
        ConfigDef.Validator filters = parsedBy(EntitySettings::filters);
        ConfigDef.Validator cron = parsedBy(text -> PollSchedule.Cron.parse(text, ZoneOffset.UTC));
        ConfigDef.Validator positive = EntitySettings::positive;
        return definition
                .define(
                        TOPIC_PREFIX,
                        ConfigDef.Type.STRING,
                        "",
                        parsedBy(EntitySettings::prefix),
                        HIGH,
                        "Precedes the entity.")
                .define(
                        INIT_MODE,
                        ConfigDef.Type.STRING,
                        null,
                        parsedBy(EntitySettings::initMode),
                        HIGH,
                        "One of " + INIT_MODES)
                .define(FILTERS, ConfigDef.Type.STRING, null, filters, MEDIUM, "The subscription's filters, as JSON.")
                .define(
                        INIT_FILTERS,
                        ConfigDef.Type.STRING,
                        null,
                        filters,
                        MEDIUM,
                        "Filters for a FILTERED first load, as JSON.")
                .define(COLUMNS, ConfigDef.Type.LIST, null, MEDIUM, "The columns to read besides the key.")
                .define(PACKAGE_BYTES, ConfigDef.Type.LONG, null, positive, LOW, "The size at which a package ends.")
                .define(INTERVAL, ConfigDef.Type.LONG, 10_000L, positive, MEDIUM, "How often to ask for a run.")
                .define(
                        CRON,
                        ConfigDef.Type.STRING,
                        null,
                        cron,
                        MEDIUM,
                        "When to ask for a run, in place of the interval.")
                .define(CRON_ZONE, ConfigDef.Type.STRING, "UTC", parsedBy(ZoneId::of), LOW, "The time zone of cron.")
                .define(
                        VERSIONS,
                        ConfigDef.Type.STRING,
                        null,
                        parsedBy(EntitySettings::versions),
                        MEDIUM,
                        "LATEST, or ALL for every change of a LOG entity.")
                .define(
                        DELETES_ON_REPLACE,
                        ConfigDef.Type.BOOLEAN,
                        true,
                        LOW,
                        "Whether a new load deletes the keys that are gone.");
    }

    private static ConfigDef defineRecords(ConfigDef definition) {
        ConfigDef.Validator precisions = CaseInsensitiveValidString.in("exact", "millis");
        ConfigDef.Validator positive = EntitySettings::positive;
        return definition
                .define(
                        FORMAT,
                        ConfigDef.Type.STRING,
                        "struct",
                        CaseInsensitiveValidString.in("struct", "json", "debezium"),
                        MEDIUM,
                        "Typed Structs, the service's JSON as strings, or Debezium's envelope.")
                .define(TOMBSTONES, ConfigDef.Type.BOOLEAN, true, MEDIUM, "Whether a delete is a record with no value.")
                .define(
                        TIME_PRECISION,
                        ConfigDef.Type.STRING,
                        "exact",
                        precisions,
                        MEDIUM,
                        "Microseconds as text, or cut off.")
                .define(
                        TEXT_COLUMNS,
                        ConfigDef.Type.LIST,
                        "",
                        MEDIUM,
                        "Columns to send as strings, whatever their type.")
                .define(
                        BATCH_ROWS,
                        ConfigDef.Type.INT,
                        10_000,
                        positive,
                        LOW,
                        "The most records in a poll and its transaction.")
                .define(
                        MAX_RECORD_BYTES,
                        ConfigDef.Type.INT,
                        null,
                        positive,
                        LOW,
                        "The largest record that Kafka takes.");
    }

    public static EntitySettings of(String entity, Map<String, String> properties) {
        AbstractConfig parsed = new AbstractConfig(DEFINITION, merge(entity, properties), false);
        String cron = parsed.getString(CRON);
        return new EntitySettings(
                entity,
                parsed.getString(TOPIC_PREFIX) + entity,
                subscription(parsed),
                cron == null
                        ? new PollSchedule.Every(Duration.ofMillis(parsed.getLong(INTERVAL)))
                        : PollSchedule.Cron.parse(cron, ZoneId.of(parsed.getString(CRON_ZONE))),
                Format.valueOf(parsed.getString(FORMAT).toUpperCase(Locale.ROOT)),
                parsed.getBoolean(DELETES_ON_REPLACE),
                parsed.getBoolean(TOMBSTONES),
                parsed.getString(TIME_PRECISION).equalsIgnoreCase("millis"),
                parsed.getList(TEXT_COLUMNS),
                parsed.getInt(BATCH_ROWS),
                Objects.requireNonNullElseGet(parsed.getInt(MAX_RECORD_BYTES), () -> producerLimit(properties)),
                properties.getOrDefault("errors.tolerance", "").strip().equalsIgnoreCase("all"));
    }

    /** A task can see the connector's override, but neither the worker's own limit nor the topic's. */
    private static int producerLimit(Map<String, String> properties) {
        String limit = properties.getOrDefault(PRODUCER_LIMIT, "").strip();
        return limit.matches("[0-9]{1,10}")
                ? (int) Math.min(Long.parseLong(limit), Integer.MAX_VALUE)
                : KAFKAS_DEFAULT_LIMIT;
    }

    /** A replication has one schedule for all its tables, and its own definition says what is read. */
    static boolean isOnlyForEntities(String property) {
        Predicate<String> overrides = setting -> property.startsWith("entity.")
                && property.endsWith("." + setting)
                && !property.endsWith("." + TEXT_COLUMNS);
        return Stream.of(INIT_MODE, FILTERS, INIT_FILTERS, COLUMNS, PACKAGE_BYTES, VERSIONS)
                        .anyMatch(overrides.or(property::equals))
                || Stream.of(INTERVAL, CRON, CRON_ZONE, DELETES_ON_REPLACE).anyMatch(overrides);
    }

    static String override(String entity, String setting) {
        return "entity." + entity + "." + setting;
    }

    /** Lays the entity's own settings over the general ones. */
    static Map<String, String> merge(String entity, Map<String, String> properties) {
        Map<String, String> merged = new HashMap<>();
        for (String setting : DEFINITION.names()) {
            String value = properties.getOrDefault(override(entity, setting), properties.get(setting));
            if (value != null && !value.isBlank()) {
                merged.put(setting, value);
            }
        }
        if (properties.containsKey(override(entity, INTERVAL)) && !properties.containsKey(override(entity, CRON))) {
            merged.remove(CRON);
        }
        return merged;
    }

    public boolean sendsAsText(String column) {
        return textColumns.stream().anyMatch(column::equalsIgnoreCase);
    }

    private static ObjectNode subscription(AbstractConfig parsed) {
        ObjectNode fields = ServiceClient.JSON.createObjectNode();
        Optional.ofNullable(parsed.getString(INIT_MODE)).ifPresent(mode -> fields.put("initMode", initMode(mode)));
        Optional.ofNullable(parsed.getString(VERSIONS)).ifPresent(typed -> fields.put("versions", versions(typed)));
        Optional.ofNullable(parsed.getString(FILTERS)).ifPresent(json -> fields.set("filters", filters(json)));
        Optional.ofNullable(parsed.getString(INIT_FILTERS)).ifPresent(json -> fields.set("initFilters", filters(json)));
        Optional.ofNullable(parsed.getLong(PACKAGE_BYTES)).ifPresent(bytes -> fields.put("packageBytes", bytes));
        List<String> columns = parsed.getList(COLUMNS);
        if (List.of("*").equals(columns)) {
            fields.putNull("columns");
        } else if (columns != null) {
            columns.forEach(fields.putArray("columns")::add);
        }
        return fields;
    }

    private static ConfigDef.Validator parsedBy(Consumer<String> parser) {
        return (name, value) -> {
            try {
                Optional.ofNullable((String) value).ifPresent(parser);
            } catch (IllegalArgumentException | DateTimeException e) {
                throw new ConfigException(name, value, e.getMessage());
            }
        };
    }

    private static void prefix(String prefix) {
        if (!prefix.matches("[A-Za-z0-9._-]{0,186}")) {
            throw new IllegalArgumentException(
                    "A prefix has at most 186 letters, digits, dots, dashes and underscores.");
        }
    }

    private static String initMode(String typed) {
        String mode = typed.matches("[0-3]") ? INIT_MODES.get(Integer.parseInt(typed)) : typed.toUpperCase(Locale.ROOT);
        if (!INIT_MODES.contains(mode)) {
            throw new IllegalArgumentException("Choose from " + INIT_MODES + ", or 0 to 3 in that order.");
        }
        return mode;
    }

    private static String versions(String typed) {
        if (!typed.matches("(?i)LATEST|ALL")) {
            throw new IllegalArgumentException("Choose LATEST or ALL.");
        }
        return typed.toUpperCase(Locale.ROOT);
    }

    /** Takes a list of filters, or one alone. */
    private static JsonNode filters(String json) {
        String example = "Write JSON such as [{\"field\":\"status\",\"op\":\"EQ\",\"value\":\"new\"}].";
        try {
            JsonNode given = ServiceClient.JSON.readTree(json);
            ArrayNode filters = given.isArray()
                    ? given.asArray()
                    : ServiceClient.JSON.createArrayNode().add(given);
            if (!filters.valueStream().allMatch(JsonNode::isObject)) {
                throw new IllegalArgumentException(example);
            }
            return filters;
        } catch (JacksonException e) {
            throw new IllegalArgumentException(example, e);
        }
    }
}
