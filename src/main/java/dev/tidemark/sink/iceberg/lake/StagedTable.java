package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.sink.iceberg.files.OwnFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A table whose changes stay in memory until they are published with one conditional swap. Iceberg's own transactions
 * would repeat a change on top of another writer's, and that could apply a run twice or delete the wrong positions.
 */
public final class StagedTable implements TableOperations {
    private final TableIdentifier name;
    private final TableOperations catalog;
    private final FileIO io;
    private final TableMetadata loaded;
    private TableMetadata staged;

    public StagedTable(TableIdentifier name, Table table, FileIO io) {
        this.name = name;
        this.io = io;
        catalog = ((HasTableOperations) table).operations();
        loaded = catalog.current();
        staged = loaded;
    }

    public TableIdentifier name() {
        return name;
    }

    /** Shows the staged changes, and stages those that are made through it. */
    public Table table() {
        return new BaseTable(this, name.toString(), report -> {});
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean isChanged() {
        return staged != loaded;
    }

    /** Asks the catalog. */
    public TableMetadata published() {
        return isChanged() ? catalog.refresh() : loaded;
    }

    void publishAlone() {
        catalog.commit(loaded, staged);
    }

    TableCommit asCommit() {
        return TableCommit.create(name, loaded, staged);
    }

    @Override
    public TableMetadata current() {
        return staged;
    }

    @Override
    public TableMetadata refresh() {
        return staged;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
        staged = metadata;
    }

    @Override
    public FileIO io() {
        return io;
    }

    @Override
    public String metadataFileLocation(String fileName) {
        return staged.location() + "/metadata/" + OwnFiles.name(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
        return LocationProviders.locationsFor(staged.location(), staged.properties());
    }
}
