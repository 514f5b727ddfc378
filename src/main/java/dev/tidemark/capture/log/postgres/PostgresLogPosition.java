package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.Position;
import dev.tidemark.capture.log.postgres.server.PublicationState;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Versions;
import dev.tidemark.store.journal.Horizon;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import tools.jackson.databind.JsonNode;

/**
 * How far a subscriber has read, and what the source looked like then.
 *
 * <p>A commit is in the log before snapshots see it. So a subscriber of the latest versions, whose rows are looked up,
 * has read what a snapshot sees. One of all versions has read the log up to a place, and its load's snapshot tells
 * which commits the load had already.
 *
 * @param load names the initial load that this position comes from
 * @param readTo for all versions, the place in the log; null for the latest
 * @param reload why the next run must be a load
 */
record PostgresLogPosition(
        int version,
        UUID load,
        TxSnapshot snapshot,
        @Nullable Long readTo,
        PublicationState source,
        @Nullable String reload) {
    private static final int VERSION = 1;

    static PostgresLogPosition first(UUID load, Versions versions, PublicationState now) {
        return new PostgresLogPosition(
                VERSION, load, now.snapshot(), versions == Versions.ALL ? Long.valueOf(0) : null, now, null);
    }

    static PostgresLogPosition of(@Nullable Position position) {
        JsonNode state = Json.MAPPER.readTree(Objects.requireNonNull(position).state());
        if (state.path("version").asInt(0) != VERSION) {
            throw ProblemCode.CONFLICT.because(
                    "This position was stored by another version of Tidemark. Run that version, or reinit.");
        }
        return Json.MAPPER.treeToValue(state, PostgresLogPosition.class);
    }

    PostgresLogPosition movedTo(PublicationState now) {
        return readTo == null
                ? new PostgresLogPosition(version, load, now.snapshot(), null, now, null)
                : new PostgresLogPosition(version, load, snapshot, now.logEnd(), now, null);
    }

    /** For all versions: a place behind which only a load can go on. */
    PostgresLogPosition endingAt(long place, String reason) {
        return new PostgresLogPosition(version, load, snapshot, place, source, reason);
    }

    Horizon horizon() {
        return readTo == null ? new Horizon(snapshot.xmax(), snapshot.open()) : Horizon.before(readTo);
    }

    Position stored() {
        return new Position(pointer(), Json.write(this));
    }

    String pointer() {
        return LogSequenceNumber.valueOf(source.logEnd()).asString();
    }
}
