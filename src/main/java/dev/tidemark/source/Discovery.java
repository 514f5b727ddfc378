package dev.tidemark.source;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.stereotype.Service;

/** What there is to extract. */
@Service
public class Discovery {
    private final Sources sources;

    /** A thread for each ping, so that sources which are down time out side by side. */
    private final Executor pings = new SimpleAsyncTaskExecutor("ping-");

    public record ConnectionView(
            @Schema(description = "The name that definitions use")
            String name,

            @Schema(description = "The kind of system, such as postgresql")
            String vendor,

            @Schema(description = "Whether it answered just now")
            boolean reachable,

            @Schema(description = "Why it is not reachable") @Nullable
            String error,

            @Schema(description = "Whether targets may write here")
            boolean target,

            @Schema(description = "Who installs the capture: Tidemark (AUTO) or a DBA (MANUAL)")
            ConnectionSettings.Install install) {}

    public record TableView(
            @Schema(description = "The name to give as an entity's table")
            String name,

            @Schema(description = "Whether it is a table or a view, and of which sort")
            Relation.Kind kind,

            @Schema(description = "Its primary key; empty if it has none")
            List<String> key,

            @Schema(description = "The columns that could serve as a watermark")
            List<DeltaField> deltaFields) {}

    record DeltaField(
            @Schema(description = "The column's name") String field,

            @Schema(description = "The delta method that suits its type")
            String method,

            @Schema(description = "Whether it can be NULL, which a watermark does not see")
            boolean nullable) {}

    Discovery(Sources sources) {
        this.sources = sources;
    }

    public List<ConnectionView> connections() {
        List<CompletableFuture<ConnectionView>> answers = sources.all().stream()
                .map(source -> CompletableFuture.supplyAsync(() -> ping(source), pings))
                .toList();
        return answers.stream().map(CompletableFuture::join).toList();
    }

    public Stream<TableView> tables(String connection, String after, int enough) {
        Source source = sources.find(connection)
                .orElseThrow(() -> ProblemCode.NOT_FOUND.because(
                        "There is no connection '" + connection + "'. GET /api/v1/connections lists them."));
        return source.tables(after, enough).stream()
                .map(Discovery::view)
                .filter(table -> table.name().compareTo(after) > 0)
                .sorted(Comparator.comparing(TableView::name));
    }

    private static ConnectionView ping(Source source) {
        String error = null;
        try {
            source.ping();
        } catch (Problem problem) {
            error = problem.detail();
        }
        ConnectionSettings settings = source.settings();
        return new ConnectionView(
                source.name(), source.vendor(), error == null, error, settings.target(), settings.install());
    }

    private static TableView view(Relation relation) {
        if (relation.origin() instanceof Origin.EntitySet set) {
            // SAP keeps the delta itself, so no pointer can follow a field.
            return new TableView(set.service() + "/" + set.name(), relation.kind(), relation.primaryKey(), List.of());
        }
        String name = ((Origin.Table) relation.origin()).name();
        List<DeltaField> fields = relation.columns().stream()
                .filter(column -> !column.array())
                .flatMap(column ->
                        methodFor(column)
                                .map(method -> new DeltaField(column.name(), method, column.nullable()))
                                .stream())
                .toList();
        return new TableView(name, relation.kind(), relation.primaryKey(), fields);
    }

    /** Only native types: whether a text holds SAP's days, its type does not tell. */
    private static Optional<String> methodFor(Column column) {
        return Optional.ofNullable(
                switch (column.type()) {
                    case INT16, INT32, INT64 -> "NUMERIC";
                    case DECIMAL -> Objects.equals(column.scale(), 0) ? "NUMERIC" : null;
                    case DATE -> "CALDAY";
                    case TIMESTAMP, TIMESTAMP_TZ -> "TIMESTAMP";
                    default -> null;
                });
    }
}
