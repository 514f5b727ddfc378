package dev.tidemark.sink.iceberg.lake;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** Says which metadata file is the current one of each table. */
public sealed interface LakeCatalog permits StateCatalog, RemoteCatalog {
    /** Connects when it is first asked. */
    Catalog tables();

    Table create(TableIdentifier name, Schema schema, String location, Map<String, String> properties);

    /**
     * Publishes the staged changes, all or none, unless a table has changed since it was loaded.
     *
     * Several tables need {@link #commitsTogether}.
     *
     * @throws CommitFailedException if a table has changed
     */
    void publish(List<StagedTable> staged);

    boolean commitsTogether();

    /** Whether other installations see the same catalog. If not, each has a copy of its own. */
    boolean isShared();

    void close();
}
