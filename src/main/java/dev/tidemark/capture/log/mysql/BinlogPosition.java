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
 * @param seen the subscriber has every change before this place in the log
 * @param judged every write before this place whose rows the log does not show has led to a comparison
 */
record BinlogPosition(int version, UUID load, String server, long seen, long judged) {
    private static final int VERSION = 1;

    static BinlogPosition at(UUID load, String server, long place) {
        return new BinlogPosition(VERSION, load, server, place, place);
    }

    static BinlogPosition of(@Nullable Position position) {
        JsonNode state = Json.MAPPER.readTree(Objects.requireNonNull(position).state());
        if (state.path("version").asInt(0) != VERSION) {
            throw ProblemCode.CONFLICT.because(
                    "This position was stored by another version of Tidemark. Run that version, or reinit.");
        }
        return Json.MAPPER.treeToValue(state, BinlogPosition.class);
    }

    BinlogPosition seeing(long place) {
        return new BinlogPosition(version, load, server, Math.max(seen, place), judged);
    }

    Position stored() {
        return new Position(pointer(), Json.write(this));
    }

    String pointer() {
        return "%06d:%d".formatted(BinlogServer.fileOf(seen), BinlogServer.offsetOf(seen));
    }
}
