package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.Position;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.mysql.BinlogServer;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How far a subscriber has read.
 *
 * @param load names the initial load that this position comes from
 * @param shift what the journal adds to the places of the present server's log
 * @param seen the subscriber has every change before this place in the log
 * @param judged every write before this place whose rows the log does not show has led to a comparison
 * @param reload why the next run must be a load
 */
record BinlogPosition(
        int version,
        UUID load,
        long shift,
        long seen,
        long judged,
        @Nullable String reload) {
    private static final int VERSION = 1;

    static BinlogPosition at(UUID load, long shift, long place) {
        return new BinlogPosition(VERSION, load, shift, place, place, null);
    }

    static BinlogPosition of(@Nullable Position position) {
        JsonNode state = Json.MAPPER.readTree(Objects.requireNonNull(position).state());
        if (state.path("version").asInt(0) != VERSION) {
            throw ProblemCode.CONFLICT.because(
                    "This position was stored by another version of Tidemark. Run that version, or reinit.");
        }
        return Json.MAPPER.treeToValue(state, BinlogPosition.class);
    }

    BinlogPosition seeing(long presentShift, long place) {
        return new BinlogPosition(version, load, presentShift, Math.max(seen, place), judged, reload);
    }

    /** For all versions: a place behind which only a load can go on. */
    BinlogPosition endingAt(long place, String reason) {
        return new BinlogPosition(version, load, shift, place, Math.min(judged, place), reason);
    }

    Position stored() {
        return new Position(pointer(), Json.write(this));
    }

    String pointer() {
        return "%06d:%d".formatted(BinlogServer.fileOf(seen - shift), BinlogServer.offsetOf(seen));
    }
}
