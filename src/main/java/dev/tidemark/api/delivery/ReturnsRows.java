package dev.tidemark.api.delivery;

import io.swagger.v3.oas.annotations.headers.Header;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes an answer with rows to OpenAPI. Each format is "binary", or a generated client would parse it as one JSON string. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ApiResponse(
        responseCode = "200",
        description = "The rows of one run",
        headers = {
            @Header(name = "Tidemark-Run", description = "The run's number", schema = @Schema(type = "integer")),
            @Header(
                    name = "Tidemark-Run-Type",
                    description = "INIT, DELTA, REPEAT, FULL or RECONCILE",
                    schema = @Schema(type = "string")),
            @Header(
                    name = "Tidemark-Replace",
                    description = "Replace all that you have with this run",
                    schema = @Schema(type = "boolean")),
            @Header(
                    name = "Tidemark-More",
                    description = "The run is older than this request: ask again",
                    schema = @Schema(type = "boolean")),
            @Header(name = "Link", description = "Where to confirm the run", schema = @Schema(type = "string"))
        },
        content = {
            @Content(
                    mediaType = "application/x-ndjson",
                    schema =
                            @Schema(
                                    type = "string",
                                    format = "binary",
                                    example =
                                            "{\"_op\":\"U\",\"id\":1,\"status\":\"PAID\"}\n{\"_op\":\"D\",\"id\":2}\n")),
            @Content(mediaType = "text/csv", schema = @Schema(type = "string", format = "binary")),
            @Content(mediaType = "application/vnd.apache.parquet", schema = @Schema(type = "string", format = "binary"))
        })
@interface ReturnsRows {}
