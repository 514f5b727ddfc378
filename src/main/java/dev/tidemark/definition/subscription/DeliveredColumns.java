package dev.tidemark.definition.subscription;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import jakarta.persistence.Embeddable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that a subscription's reader has been given, and how they changed. */
@Embeddable
public class DeliveredColumns {
    /** The columns that the reader last got. */
    private @Nullable String columnsJson;

    /** Columns that the reader once got and no longer gets. A table keeps their last values, even through a load. */
    private String[] droppedColumns = {};

    /** Changes of the columns that only empty runs have told. Such a run confirms itself, so nobody may have looked. */
    private String[] unseenChanges = {};

    private @Nullable String lastSchemaChangeJson;

    /** @param unseen the changes that the next run must tell again */
    public void delivered(List<Column> columns, List<String> unseen) {
        unseenChanges = unseen.toArray(String[]::new);
        Set<String> dropped = new TreeSet<>(dropped());
        last().ifPresent(before -> dropped.addAll(Column.names(before)));
        Column.names(columns).forEach(dropped::remove);
        droppedColumns = dropped.toArray(String[]::new);
        columnsJson = Json.write(columns);
    }

    /** Notes the columns that an earlier subscription has written to the target. The next run strikes out those it has. */
    public void inherit(Set<String> written) {
        droppedColumns = Stream.concat(Stream.of(droppedColumns), written.stream())
                .distinct()
                .toArray(String[]::new);
    }

    public void changed(LastSchemaChange change) {
        lastSchemaChangeJson = Json.write(change);
    }

    public Optional<List<Column>> last() {
        return Optional.ofNullable(columnsJson).map(json -> Json.readList(json, Column.class));
    }

    public List<String> dropped() {
        return List.of(droppedColumns);
    }

    public List<String> unseenChanges() {
        return List.of(unseenChanges);
    }

    public @Nullable LastSchemaChange lastChange() {
        return lastSchemaChangeJson == null ? null : Json.read(lastSchemaChangeJson, LastSchemaChange.class);
    }
}
