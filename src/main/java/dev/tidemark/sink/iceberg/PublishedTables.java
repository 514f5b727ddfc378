package dev.tidemark.sink.iceberg;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.tidemark.http.Caller;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.iceberg.lake.Lake;
import dev.tidemark.sink.iceberg.lake.TableRegistry;
import dev.tidemark.source.Sources;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** The tables of the lakes whose catalog is in the state database, as far as a caller may see them. */
@Service
public class PublishedTables {
    private final Sources sources;
    private final TableRegistry registry;

    /**
     * A table as a reader needs it.
     *
     * @param metadata the JSON in the file at that location
     * @param config how to reach the storage, without credentials
     */
    public record PublishedTable(
            @JsonProperty("metadata-location") String location,
            @JsonRawValue String metadata,
            Map<String, String> config) {}

    PublishedTables(Sources sources, TableRegistry registry) {
        this.sources = sources;
        this.registry = registry;
    }

    /** The name of the lake that a reader means. It need not name the only one. */
    public String lake(@Nullable String named) {
        return find(named).name();
    }

    /** The names of the tables in each namespace. */
    public Map<String, List<String>> names(String lake, Caller caller) {
        return registry.tables(find(lake)).stream()
                .filter(table -> table.isSeenBy(caller))
                .collect(Collectors.groupingBy(
                        TableRegistry.Registered::namespace,
                        TreeMap::new,
                        Collectors.mapping(TableRegistry.Registered::name, Collectors.toList())));
    }

    public Optional<PublishedTable> load(String connection, String namespace, String name, Caller caller) {
        if (!names(connection, caller).getOrDefault(namespace, List.of()).contains(name)) {
            return Optional.empty();
        }
        Lake lake = find(connection);
        return lake.call(() -> {
            try {
                TableMetadata metadata = ((HasTableOperations)
                                lake.catalog().tables().loadTable(TableIdentifier.of(namespace, name)))
                        .operations()
                        .current();
                return Optional.of(new PublishedTable(
                        metadata.metadataFileLocation(),
                        TableMetadataParser.toJson(metadata),
                        lake.readerProperties()));
            } catch (NoSuchTableException dropped) {
                return Optional.empty();
            }
        });
    }

    private Lake find(@Nullable String named) {
        List<Lake> lakes = sources.all().stream()
                .filter(Lake.class::isInstance)
                .map(Lake.class::cast)
                .filter(lake -> !lake.catalog().isShared())
                .toList();
        return lakes.stream()
                .filter(lake -> (named == null || named.isBlank())
                        ? lakes.size() == 1
                        : lake.name().equalsIgnoreCase(named))
                .findFirst()
                .orElseThrow(
                        () -> ProblemCode.NOT_FOUND.because("Set the catalog's warehouse to one of the connections "
                                + lakes.stream().map(Lake::name).toList() + "."));
    }
}
