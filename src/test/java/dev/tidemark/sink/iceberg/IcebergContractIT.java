package dev.tidemark.sink.iceberg;

import dev.tidemark.sink.Ancestry;
import dev.tidemark.sink.Bookmark;
import dev.tidemark.sink.SinkContract;
import dev.tidemark.sink.iceberg.lake.TableSigns;
import dev.tidemark.source.ConnectionSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;

class IcebergContractIT extends SinkContract {
    private TestLake lake;

    @Autowired
    private Lakes lakes;

    @BeforeAll
    final void openLake(@TempDir Path folder) {
        lake = new TestLake(lakes.get(connection(ConnectionSettings.lake("file://" + folder))));
    }

    @Override
    protected String definition(Feed feed) {
        return lake.definition(feed.name, "");
    }

    @Override
    protected List<String> rows(Feed feed) {
        return lake.rows(
                feed.name,
                "id",
                lake.table(feed.name).schema().findType("v").equals(Types.DateType.get()) ? "aside" : "v");
    }

    @Override
    protected List<String> storedValues(Feed feed) {
        return lake.storedValues(feed.name, "v");
    }

    @Override
    protected void drop(Feed feed) {
        lake.lake().catalog().tables().dropTable(TestLake.name(feed.name), false);
    }

    /** Iceberg has no constraints, but a column of another type refuses a delta. */
    @Override
    protected void constrain(Feed feed) {
        lake.change(feed.name, table -> {
            table.updateSchema().renameColumn("v", "aside").commit();
            table.updateSchema().addColumn("v", Types.DateType.get()).commit();
        });
    }

    @Override
    protected void relent(Feed feed) {
        lake.change(feed.name, table -> {
            table.updateSchema().deleteColumn("v").commit();
            table.updateSchema().renameColumn("aside", "v").commit();
        });
    }

    @Override
    protected void writtenBy(Feed feed, Ancestry other, long run, Duration ago) {
        lakes.signs(lake.lake(), TestLake.name(feed.name))
                .write(new TableSigns.Sign(other, Instant.now().minus(ago), null, 0));
        lake.change(feed.name, table -> {
            Bookmark old = SnapshotBookmarks.read(table).orElseThrow();
            SnapshotBookmarks.write(
                    table,
                    new Bookmark(
                            old.owner().replaceFirst("^\\S+", other.installation()),
                            run,
                            old.runEndedAt(),
                            false,
                            old.appliedAt(),
                            1,
                            2,
                            0,
                            old.details()));
        });
    }
}
