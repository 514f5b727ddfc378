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
        @Schema(
                description = "TABLE or ICEBERG for a copy, STAGING for an ETL, and ATTRIBUTES, TEXTS or HIERARCHY "
                        + "for master data")
        Kind kind,

        @Schema(description = "For TABLE and ICEBERG: a connection that targets may write to") @Nullable
        String connection,

        @Schema(description = "For TABLE, ICEBERG and STAGING: the table to write") @Nullable
        String table,

        @Schema(
                description = "OVERWRITE (the default) mirrors the source, APPEND only inserts, and HISTORY keeps "
                        + "every version")
        @Nullable
        Mode mode,

        @Schema(description = "KEEP (the default), or SNAKE_CASE to turn InvoiceId into invoice_id") @Nullable
        Naming names,

        @Schema(
                description = "For ICEBERG: whether old rows go by delete files (DELETES) or by rewriting data "
                        + "files (COPY)")
        @Nullable
        Write write,

        @Schema(description = "For ICEBERG: what the table is partitioned by") @Nullable
        List<String> partitionBy,

        @Schema(description = "For STAGING: the staging area") @Nullable
        String area,

        @Schema(description = "For master data: the characteristic to load") @Nullable
        String characteristic,

        @Schema(description = "For ATTRIBUTES: the column with the first day on which a row holds") @Nullable
        String dateFrom,

        @Schema(description = "For ATTRIBUTES: the column with the last day on which a row holds") @Nullable
        String dateTo,

        @Schema(description = "For TEXTS: the column with the language") @Nullable
        String language,

        @Schema(description = "For TEXTS: the column with the short text") @JsonProperty("short") @Nullable
        String shortText,

        @Schema(description = "For TEXTS: the column with the medium text") @JsonProperty("medium") @Nullable
        String mediumText,

        @Schema(description = "For TEXTS: the column with the long text") @JsonProperty("long") @Nullable
        String longText,

        @Schema(description = "For HIERARCHY: its name") @Nullable
        String hierarchy,

        @Schema(description = "For HIERARCHY: the column with the node") @Nullable
        String node,

        @Schema(description = "For HIERARCHY: the column with the node's parent, which is empty for a root") @Nullable
        String parent,

        @Schema(
                description = "For ATTRIBUTES and TEXTS: the entity's column for each key column or attribute that "
                        + "has another name")
        @Nullable
        Map<String, String> columns) {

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
