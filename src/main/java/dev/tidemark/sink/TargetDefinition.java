package dev.tidemark.sink;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A subscription's target as a user defines it. Each kind takes some of the fields. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TargetDefinition(
        Kind kind,
        @Nullable String connection,
        @Nullable String table,
        @Nullable Mode mode,
        @Nullable Naming names,
        @Nullable Write write,
        @Nullable List<String> partitionBy,
        @Nullable String area,
        @Nullable String characteristic,
        @Nullable String dateFrom,
        @Nullable String dateTo,
        @Nullable String language,
        @JsonProperty("short") @Nullable String shortText,
        @JsonProperty("medium") @Nullable String mediumText,
        @JsonProperty("long") @Nullable String longText,
        @Nullable String hierarchy,
        @Nullable String node,
        @Nullable String parent,
        @Nullable Map<String, String> columns) {

    @Schema(name = "TargetKind")
    public enum Kind {
        TABLE("connection", "table", "mode", "names"),
        ICEBERG("connection", "table", "mode", "names", "write", "partitionBy"),
        STAGING("area", "table"),
        ATTRIBUTES("characteristic", "columns", "dateFrom", "dateTo"),
        TEXTS("characteristic", "columns", "language", "short", "medium", "long"),
        HIERARCHY("characteristic", "hierarchy", "node", "parent");

        @SuppressWarnings("ImmutableEnumChecker")
        private final List<String> fields;

        Kind(String... fields) {
            this.fields = List.of(fields);
        }
    }

    @Schema(name = "MirrorMode")
    public enum Mode {
        OVERWRITE,
        APPEND,
        HISTORY
    }

    /** Copies the definition with other values in some fields, which go by their JSON names. */
    public TargetDefinition with(Map<String, ?> values) {
        Map<Object, Object> fields = new HashMap<>(fields());
        fields.putAll(values);
        return Json.MAPPER.convertValue(fields, TargetDefinition.class);
    }

    /** How a row leaves an Iceberg table. */
    @Schema(name = "IcebergWrite")
    public enum Write {
        /** A delete file names its position. */
        DELETES,
        /** Its data file is written again without it, for engines that read no delete files. */
        COPY
    }

    public Naming naming() {
        return Objects.requireNonNullElse(names, Naming.KEEP);
    }

    /** The value of a field that this kind cannot do without. */
    public String required(String field) {
        return optional(field)
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(
                        "A target of the kind " + kind + " needs '" + field + "'."));
    }

    public Optional<String> optional(String field) {
        return Optional.ofNullable(fields().get(field)).map(Object::toString).filter(value -> !value.isBlank());
    }

    void requireOnlyFieldsOfKind() {
        if (kind == null) {
            throw ProblemCode.INVALID_DEFINITION.because("Give 'kind', one of " + List.of(Kind.values()) + ".");
        }
        for (Object field : fields().keySet()) {
            if (!field.equals("kind") && !kind.fields.contains(field.toString())) {
                throw ProblemCode.INVALID_REQUEST.because("A target of the kind " + kind + " has no field '" + field
                        + "'. It takes " + kind.fields + ".");
            }
        }
    }

    private Map<?, ?> fields() {
        return Json.MAPPER.convertValue(this, Map.class);
    }
}
