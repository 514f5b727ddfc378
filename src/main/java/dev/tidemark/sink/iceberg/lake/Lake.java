package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/** A connection to a warehouse of Iceberg tables. It is only written to. */
public record Lake(String name, ConnectionSettings settings, SupportsPrefixOperations io, LakeCatalog catalog)
        implements Source {
    private static final int LONGEST_FOLDER_NAME = 60;

    /** Does work in the lake, and explains its failure. */
    public <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw LakeErrors.translate(name, e);
        }
    }

    /** The table as it is now, with its files in this lake's storage. Changes to it are never published. */
    public Table read(TableIdentifier table) {
        return call(() -> new StagedTable(table, catalog.tables().loadTable(table), io).table());
    }

    /** A folder that no other table has had, not even one of this name in another catalog. */
    public String newTableLocation(TableIdentifier table) {
        return root() + folder(table) + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    public Map<String, String> readerProperties() {
        return S3Storage.readerProperties(settings);
    }

    String signsLocation(TableIdentifier table) {
        return root() + "_tidemark/" + folder(table) + "-"
                + UUID.nameUUIDFromBytes(table.toString().getBytes(StandardCharsets.UTF_8)) + "/";
    }

    private String root() {
        return LocationUtil.stripTrailingSlash(settings.url()) + "/";
    }

    private static String folder(TableIdentifier table) {
        return Stream.of(table.namespace().toString(), table.name())
                .map(part -> part.replaceAll("[^A-Za-z0-9_-]", "_"))
                .map(part -> part.substring(0, Math.min(part.length(), LONGEST_FOLDER_NAME)))
                .collect(Collectors.joining("/"));
    }

    @Override
    public String vendor() {
        return "iceberg";
    }

    @Override
    public void ping() {
        call(() -> io.listPrefix(root() + "_tidemark/").iterator().hasNext());
        call(() -> catalog.tables().tableExists(TableIdentifier.of("tidemark", "ping")));
    }

    @Override
    public Instant clock() {
        throw noSource();
    }

    @Override
    public List<Relation> tables() {
        return List.of();
    }

    @Override
    public Relation describe(Origin origin) {
        throw noSource();
    }

    @Override
    public Snapshot snapshot(Origin origin, Cancellation cancellation) {
        throw noSource();
    }

    @Override
    public void close() {
        catalog.close();
        io.close();
    }

    private Problem noSource() {
        return ProblemCode.INVALID_DEFINITION.because(
                "The connection '" + name + "' is of the kind ICEBERG, which can only be a target.");
    }
}
