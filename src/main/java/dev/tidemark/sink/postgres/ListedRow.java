package dev.tidemark.sink.postgres;

import com.fasterxml.jackson.annotation.JsonValue;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Map;

/** One row of a listing. Only its values are sent. */
@Schema(type = "object", additionalProperties = Schema.AdditionalPropertiesValue.TRUE)
public record ListedRow(@JsonValue Map<String, Object> values, String cursor) {}
