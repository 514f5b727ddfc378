package dev.tidemark.sink.iceberg;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.iceberg.lake.Lake;
import dev.tidemark.sink.iceberg.lake.StagedTable;
import dev.tidemark.sink.iceberg.lake.TableRegistry;
import dev.tidemark.sink.iceberg.lake.TableSigns;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;

/** A target's table while this instance has its lease, with the changes that are staged for it. */
final class OpenTable {
    private static final Map<String, String> PROPERTIES = Map.of(
            TableProperties.FORMAT_VERSION, "2",
            // Keys often share their first 16 characters, which are all that bounds keep by default.
            TableProperties.DEFAULT_WRITE_METRICS_MODE, "truncate(64)",
            // A reader opens every manifest, and by default a hundred would pile up.
            TableProperties.MANIFEST_MIN_MERGE_COUNT, "4");

    private final Lake lake;
    private final IcebergTarget target;
    private final TableSigns signs;
    private final TableRegistry registry;
    private StagedTable staged;

    /** Creates the table if it is missing. */
    OpenTable(Lake lake, IcebergTarget target, TableSigns signs, TableRegistry registry) {
        this.lake = lake;
        this.target = target;
        this.signs = signs;
        this.registry = registry;
        signs.claim();
        signs.followRelatives();
        try {
            staged = load();
        } catch (NoSuchTableException missing) {
            staged = create();
        } catch (NotFoundException unreadable) {
            if (!registry.forgetIfRemoved(lake, target.name())) {
                throw unreadable;
            }
            staged = create();
        }
        if (staged.current().formatVersion() != 2) {
            throw ProblemCode.TARGET_ERROR.because("The table " + target.name() + " has Iceberg's format version "
                    + staged.current().formatVersion() + ", and Tidemark writes version 2. Choose another table.");
        }
    }

    Lake lake() {
        return lake;
    }

    IcebergTarget target() {
        return target;
    }

    TableSigns signs() {
        return signs;
    }

    StagedTable staged() {
        return staged;
    }

    Table table() {
        return staged.table();
    }

    /** Returns false, having dropped the staged changes, if another writer came first. */
    boolean publish() {
        boolean published = true;
        if (staged.isChanged()) {
            try {
                lake.catalog().publish(List.of(staged));
            } catch (CommitFailedException overtaken) {
                published = false;
            }
            staged = load();
        }
        if (published) {
            announce(staged.current());
        }
        return published;
    }

    /** Tells relatives and users which metadata is the current one. */
    void announce(TableMetadata published) {
        signs.show(published);
        registry.saw(lake, target.name(), target.id(), published.metadataFileLocation());
    }

    private StagedTable load() {
        return new StagedTable(target.name(), lake.catalog().tables().loadTable(target.name()), lake.io());
    }

    private StagedTable create() {
        TableIdentifier name = target.name();
        return new StagedTable(
                name,
                lake.catalog().create(name, target.newSchema(), lake.newTableLocation(name), PROPERTIES),
                lake.io());
    }
}
