package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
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
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;
import tools.jackson.databind.util.RawValue;

/** Looks at an entity in its source, and changes nothing. */
@Service
public class EntityInspection {
    private static final int MOST_PREVIEW_ROWS = 1000;
    private static final int MOST_PREVIEW_BYTES = 1 << 20;

    private final Entities entities;
    private final Captures captures;
    private final Clock clock;

    EntityInspection(Entities entities, Captures captures, Clock clock) {
        this.entities = entities;
        this.captures = captures;
        this.clock = clock;
    }

    /** Ends early with the row that brings it past a megabyte. */
    public List<Object> preview(String name, int limit) {
        if (limit < 1 || limit > MOST_PREVIEW_ROWS) {
            throw ProblemCode.INVALID_REQUEST.because("limit must be from 1 to " + MOST_PREVIEW_ROWS + ".");
        }
        DefinedEntity entity = entities.get(name);
        CapturedEntity captured = entities.captured(entity);
        Masking masking = entities.masking(entity);
        List<Object> rows = new ArrayList<>();
        try (Snapshot snapshot = captured.source().snapshot(captured.origin(), new Cancellation())) {
            List<Column> columns = snapshot.relation().columns();
            masking.requirePresent(columns);
            RowEncoder encoder = new RowEncoder(
                    new RowSchema(captured.source().vendor(), columns, List.of(), freeField(columns), null),
                    masking,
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

    public List<Privilege> authorization(String name) {
        CapturedEntity captured = entities.captured(entities.get(name));
        return Stream.concat(
                        captured.source().readPrivileges(captured.origin()).stream(),
                        captures.setupOf(captured).authorization(captured).stream())
                .distinct()
                .toList();
    }

    public String script(String name, boolean remove) {
        CapturedEntity captured = entities.captured(entities.get(name));
        String script = captures.setupOf(captured).script(captured, remove);
        return script.isEmpty() ? "-- " + captured.delta().method() + " installs nothing in the source.\n" : script;
    }

    private static String freeField(List<Column> columns) {
        List<String> taken = Column.names(columns);
        return Stream.iterate(RowSchema.DEFAULT_OPERATION_FIELD, field -> "_" + field)
                .filter(field -> !taken.contains(field))
                .findFirst()
                .orElseThrow();
    }
}
