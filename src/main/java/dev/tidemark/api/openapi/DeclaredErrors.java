package dev.tidemark.api.openapi;

import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.models.OpenAPI;
import io.swagger.v3.oas.models.Operation;
import io.swagger.v3.oas.models.PathItem.HttpMethod;
import io.swagger.v3.oas.models.media.BooleanSchema;
import io.swagger.v3.oas.models.media.Content;
import io.swagger.v3.oas.models.media.IntegerSchema;
import io.swagger.v3.oas.models.media.MediaType;
import io.swagger.v3.oas.models.media.ObjectSchema;
import io.swagger.v3.oas.models.media.Schema;
import io.swagger.v3.oas.models.media.StringSchema;
import io.swagger.v3.oas.models.responses.ApiResponse;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.springdoc.core.customizers.OpenApiCustomizer;
import org.springframework.stereotype.Component;

/** Declares on every operation that it can answer with a problem, and which codes each status has. */
@Component
class DeclaredErrors implements OpenApiCustomizer {

    @Override
    public void customise(OpenAPI api) {
        api.schema("Problem", problem());
        api.getPaths()
                .forEach((path, item) -> item.readOperationsMap().forEach((method, operation) -> {
                    declare(operation, 400, "The request is malformed");
                    if (path.contains("{") && method != HttpMethod.DELETE) {
                        declare(operation, 404, "What the path names is not there");
                    }
                    if (method != HttpMethod.GET) {
                        declare(operation, 409, "The call does not fit the present state");
                    }
                    if (method == HttpMethod.PUT || method == HttpMethod.POST) {
                        declare(operation, 422, "A definition cannot work, or a database refused it");
                    }
                    operation
                            .getResponses()
                            .addApiResponse(
                                    "default",
                                    response(
                                            "Any other failure, such as 401 without a key, 403 without the role, or 503 in an outage"));
                }));
    }

    private static void declare(Operation operation, int status, String meaning) {
        String codes = Arrays.stream(ProblemCode.values())
                .filter(code -> code.status() == status)
                .map(code -> "`" + code + "`")
                .collect(Collectors.joining(", "));
        operation
                .getResponses()
                .addApiResponse(Integer.toString(status), response(meaning + ". Codes of this status: " + codes));
    }

    private static ApiResponse response(String description) {
        return new ApiResponse()
                .description(description)
                .content(new Content()
                        .addMediaType(
                                "application/problem+json", new MediaType().schema(new Schema<>().$ref("Problem"))));
    }

    private static Schema<?> problem() {
        StringSchema code = new StringSchema()
                ._enum(Arrays.stream(ProblemCode.values())
                        .map(ProblemCode::name)
                        .toList());
        return new ObjectSchema()
                .description("A failure, as RFC 9457 has it")
                .addProperty("type", new StringSchema().description("Always about:blank"))
                .addProperty("title", new StringSchema().description("The name of the HTTP status"))
                .addProperty("status", new IntegerSchema().description("The HTTP status"))
                .addProperty("code", code.description("The stable name of the cause, for a program to branch on"))
                .addProperty(
                        "retryable",
                        new BooleanSchema().description("Whether the same request can succeed after Retry-After"))
                .addProperty("detail", new StringSchema().description("The cause and the remedy, for a person"))
                .addProperty("instance", new StringSchema().description("The path of the request"))
                .addProperty("entity", new StringSchema().description("The entity concerned, if any"))
                .addProperty("run", new IntegerSchema().format("int64").description("The run concerned, if any"))
                .addProperty("cycle", new IntegerSchema().description("The staging cycle concerned, if any"))
                .required(List.of("type", "title", "status", "code", "retryable", "detail", "instance"));
    }
}
