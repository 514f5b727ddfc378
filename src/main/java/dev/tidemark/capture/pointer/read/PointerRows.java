package dev.tidemark.capture.pointer.read;

import dev.tidemark.capture.Delta;
import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.pointer.column.DayColumn;
import dev.tidemark.capture.pointer.column.NumberColumn;
import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.capture.pointer.column.TimestampColumn;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes rows to a sink: as deletes where they are flagged, with their pointer values checked and their change time told. */
final class PointerRows {
    private static final int MOST_FLAGS = 2;

    private final RowSink sink;
    private final PointerColumn pointerColumn;
    private final List<String> names;
    private final boolean flagged;
    private final boolean checked;
    private final @Nullable Consumer<Row> waiting;
    private final int changedAt;
    private final @Nullable WithChangeTime withChangeTime;

    /**
     * @param names the columns of each row, behind which comes the flag of {@code deletedWhen} if there is one
     * @param waiting for a comparison: takes the rows whose last flag says that they are not due yet
     */
    PointerRows(
            RowSink sink,
            Delta.Pointer delta,
            PointerColumn pointerColumn,
            List<String> names,
            @Nullable Consumer<Row> waiting) {
        this.sink = sink;
        this.pointerColumn = pointerColumn;
        this.names = names;
        this.flagged = !delta.deletion().isEmpty();
        this.waiting = waiting;
        // A comparison also meets old values, which no delta will ever have to place.
        this.checked = pointerColumn.inDigits() && waiting == null;
        if (pointerColumn instanceof TimestampColumn time && time.column().type() == ColumnType.TIMESTAMP_TZ) {
            changedAt = names.indexOf(time.column().name());
            withChangeTime = null;
        } else if (pointerColumn instanceof NumberColumn || pointerColumn instanceof DayColumn) {
            changedAt = RowSink.NO_CHANGE_TIME;
            withChangeTime = null;
        } else {
            changedAt = names.size() + MOST_FLAGS;
            withChangeTime = new WithChangeTime();
        }
    }

    void write(Row row) {
        if (waiting != null && !"true".equals(row.text(names.size() + (flagged ? 1 : 0)))) {
            waiting.accept(row);
            return;
        }
        if (checked) {
            place(row);
        }
        Change change = isDeleted(row) ? Change.DELETE : Change.UPSERT;
        sink.write(change, withChangeTime == null ? row : withChangeTime.of(row), changedAt);
    }

    boolean isDeleted(Row row) {
        return flagged && "true".equals(row.text(names.size()));
    }

    PointerColumn.@Nullable Place place(Row row) {
        return pointerColumn.read(column -> row.text(names.indexOf(column)));
    }

    /** Adds the pointer value as an instant. It is worked out only for a subscription that asks for it. */
    private final class WithChangeTime implements Row {
        private @Nullable Row row;

        Row of(Row current) {
            row = current;
            return this;
        }

        @Override
        public boolean isNull(int column) {
            return column == changedAt ? time() == null : row().isNull(column);
        }

        @Override
        public void writeJson(int column, JsonBuffer out) {
            if (column != changedAt) {
                row().writeJson(column, out);
                return;
            }
            Instant time = time();
            if (time == null) {
                out.putNull();
            } else {
                out.putString(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atOffset(ZoneOffset.UTC)));
            }
        }

        private @Nullable Instant time() {
            PointerColumn.Place place = place(row());
            return place == null ? null : place.time();
        }

        private Row row() {
            return Objects.requireNonNull(row);
        }
    }
}
