package dev.tidemark.capture.pointer.read;

import dev.tidemark.capture.pointer.column.PointerColumn;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import java.util.Arrays;
import java.util.List;

/** Of a key's live row and its tombstones, which come one after another, passes on the newest. */
final class NewestOfKey {
    private final PointerRows out;
    private final List<String> key;
    private final int[] keyPositions;
    private final int width;

    NewestOfKey(PointerRows out, List<String> names, List<String> key, int flags) {
        this.out = out;
        this.key = key;
        this.keyPositions = key.stream().mapToInt(names::indexOf).toArray();
        this.width = names.size() + flags;
    }

    void copy(RowCursor rows) {
        if (!rows.next()) {
            return;
        }
        Copy best = new Copy(width).of(rows);
        Copy next = new Copy(width);
        boolean sawLive = !out.isDeleted(best);
        while (rows.next()) {
            boolean live = !out.isDeleted(next.of(rows));
            boolean sameKey = next.agrees(best, keyPositions);
            if (!sameKey) {
                out.write(best);
            } else if (live && sawLive) {
                throw ProblemCode.INVALID_KEY.because(
                        "Two rows that are not deleted have the same key " + key + ". Choose a key that is unique.");
            }
            sawLive = live || (sameKey && sawLive);
            if (!sameKey || beats(next, best)) {
                Copy spare = best;
                best = next;
                next = spare;
            }
        }
        out.write(best);
    }

    /** In doubt the live row wins: it is there now, as after a delete and an insert in one transaction. */
    private boolean beats(Row row, Row best) {
        if (!out.isDeleted(row)) {
            return out.place(row) == null || !isNewer(best, row);
        }
        return isNewer(row, best) && (out.isDeleted(best) || out.place(best) != null);
    }

    private boolean isNewer(Row row, Row other) {
        PointerColumn.Place place = out.place(row);
        PointerColumn.Place otherPlace = out.place(other);
        return place != null && (otherPlace == null || place.order().compareTo(otherPlace.order()) > 0);
    }

    /** A row that stays valid when its cursor moves. */
    private static final class Copy implements Row {
        private final JsonBuffer json = new JsonBuffer(1024);
        private final int[] starts;

        Copy(int width) {
            starts = new int[width + 1];
        }

        Copy of(Row row) {
            json.truncate(0);
            for (int column = 0; column + 1 < starts.length; column++) {
                row.writeJson(column, json);
                starts[column + 1] = json.size();
            }
            return this;
        }

        boolean agrees(Copy other, int[] columns) {
            for (int at : columns) {
                if (!Arrays.equals(
                        json.array(),
                        starts[at],
                        starts[at + 1],
                        other.json.array(),
                        other.starts[at],
                        other.starts[at + 1])) {
                    return false;
                }
            }
            return true;
        }

        /** No other JSON value starts as null does. */
        @Override
        public boolean isNull(int column) {
            return json.array()[starts[column]] == 'n';
        }

        @Override
        public void writeJson(int column, JsonBuffer target) {
            target.put(json.array(), starts[column], starts[column + 1] - starts[column]);
        }
    }
}
