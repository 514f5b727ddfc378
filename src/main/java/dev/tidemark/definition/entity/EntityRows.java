package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.rows.RowEncoder;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.util.RawValue;

/** Reads an entity's rows straight from its source, under its masks, with no subscription and nothing stored. */
@Service
public class EntityRows {
    private static final int MOST_PREVIEW_ROWS = 1000;
    private static final int MOST_PREVIEW_BYTES = 1 << 20;
    private static final int EXPORT_BATCH_BYTES = 384 * 1024;

    /** Takes an export as NDJSON. */
    public interface Receiver {
        /** Comes once, before any line. */
        void begin(RowSchema schema) throws IOException;

        void write(byte[] lines, int length) throws IOException;
    }

    private final Entities entities;
    private final MaskTracker masks;
    private final Clock clock;

    EntityRows(Entities entities, MaskTracker masks, Clock clock) {
        this.entities = entities;
        this.masks = masks;
        this.clock = clock;
    }

    /** Ends early with the row that brings it past a megabyte. */
    public List<Object> preview(String name, int limit) {
        if (limit < 1 || limit > MOST_PREVIEW_ROWS) {
            throw ProblemCode.INVALID_REQUEST.because("limit must be from 1 to " + MOST_PREVIEW_ROWS + ".");
        }
        EntityRecord record = entities.record(name);
        CapturedEntity captured = entities.captured(record.view());
        List<Object> rows = new ArrayList<>();
        try (Snapshot snapshot = captured.source().snapshot(captured.origin(), new Cancellation())) {
            List<Column> columns = snapshot.relation().columns();
            RowEncoder encoder = new RowEncoder(
                    new RowSchema(captured.source().vendor(), columns, List.of(), freeField(columns), null),
                    masks.current(record, snapshot).maskingFor(List.of(), List.of()),
                    clock.instant());
            JsonBuffer lines = new JsonBuffer(1024);
            try (RowCursor cursor =
                    snapshot.read(Selection.of(Column.names(columns), List.of()).first(limit))) {
                while (lines.size() < MOST_PREVIEW_BYTES && cursor.next()) {
                    int start = lines.size();
                    encoder.encode(Change.UPSERT, cursor, RunWriter.NO_CHANGE_TIME, lines);
                    rows.add(new RawValue(JsonBuffer.plain(lines.array(), start, lines.size() - 1)));
                }
            }
        }
        return rows;
    }

    /**
     * Gives all rows but those that {@code deletedWhen} marks, from one snapshot and in the source's own order.
     *
     * @param typedColumns null or empty for all columns
     */
    public void export(String name, @Nullable List<String> typedColumns, Receiver receiver) throws IOException {
        EntityRecord record = entities.record(name);
        CapturedEntity captured = entities.captured(record.view());
        List<Filter> deletion = record.view().definition().delta().deletion();
        try (Snapshot snapshot = captured.source().snapshot(captured.origin(), new Cancellation())) {
            List<Column> columns = chosen(snapshot, typedColumns);
            MaskedEntity entity = masks.current(record, snapshot);
            Masking masking = entity.maskingFor(Column.names(columns), List.of());
            RowSchema schema = new RowSchema(
                    captured.source().vendor(),
                    masking.applyTo(columns),
                    List.of(),
                    RowSchema.NO_OPERATION_FIELD,
                    null);
            RowEncoder encoder = new RowEncoder(schema, masking, clock.instant());
            Selection selection = Selection.of(Column.names(columns), List.of())
                    .flagging(deletion.isEmpty() ? List.of() : List.of(Filter.all(deletion)));
            JsonBuffer lines = new JsonBuffer(1024);
            try (RowCursor rows = snapshot.read(selection)) {
                receiver.begin(schema);
                while (rows.next()) {
                    if (deletion.isEmpty() || !"true".equals(rows.text(columns.size()))) {
                        encoder.encode(Change.UPSERT, rows, RunWriter.NO_CHANGE_TIME, lines);
                    }
                    if (lines.size() >= EXPORT_BATCH_BYTES) {
                        send(lines, name, masking, receiver);
                    }
                }
            }
            send(lines, name, masking, receiver);
        }
    }

    /** A mask that an admin adds meanwhile ends the export, as it ends a run. */
    private void send(JsonBuffer lines, String name, Masking masking, Receiver receiver) throws IOException {
        if (!masking.hidesAll(entities.get(name).definition().masks())) {
            throw ProblemCode.INTERRUPTED.because("The entity's masks were changed during the export. Ask again.");
        }
        receiver.write(lines.array(), lines.size());
        lines.truncate(0);
    }

    private static List<Column> chosen(Snapshot snapshot, @Nullable List<String> typed) {
        List<Column> all = snapshot.relation().columns();
        if (typed == null || typed.isEmpty()) {
            return all;
        }
        List<Column> named = typed.stream().map(snapshot.relation()::column).toList();
        return all.stream().filter(named::contains).toList();
    }

    private static String freeField(List<Column> columns) {
        List<String> taken = Column.names(columns);
        return Stream.iterate(RowSchema.DEFAULT_OPERATION_FIELD, field -> "_" + field)
                .filter(field -> !taken.contains(field))
                .findFirst()
                .orElseThrow();
    }
}
