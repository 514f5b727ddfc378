package dev.tidemark.capture.log.mysql;

import dev.tidemark.input.Json;
import dev.tidemark.source.mysql.BinlogServer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Whose log a journal follows. Its places only ever grow, so after a failover they go on with the next file's number.
 *
 * @param shift what the journal adds to the places of this server's log
 * @param since the place at which the journal came to this server
 * @param file the number of the last known file and when it was begun, since a log that was reset uses the same names again
 * @param gtids those of all transactions before the journal's position; empty if they are not known
 */
record BinlogOrigin(String server, long shift, long since, String file, String gtids) {

    static Optional<BinlogOrigin> of(@Nullable String stored) {
        return Optional.ofNullable(stored).map(json -> Json.read(json, BinlogOrigin.class));
    }

    static BinlogOrigin startingAt(String server, long place) {
        return new BinlogOrigin(server, 0, place, "", "");
    }

    /** The journal goes on behind its position with what the other server's log has from this place on. */
    BinlogOrigin movedTo(String other, long place, long position) {
        long files = BinlogServer.fileOf(position) + 1 - BinlogServer.fileOf(place);
        long newShift = files << Integer.SIZE;
        return new BinlogOrigin(other, newShift, place + newShift, "", gtids);
    }

    BinlogOrigin with(String newFile, String newGtids) {
        return new BinlogOrigin(server, shift, since, newFile, newGtids);
    }

    /** Empty for an instant of another server, or of this one before the journal came to it. */
    Optional<JournalBounds> locate(BinlogServer.Bounds bounds) {
        return server.equals(bounds.server()) && bounds.seen() + shift >= since
                ? Optional.of(new JournalBounds(shift, bounds.seen() + shift, bounds.unseen() + shift))
                : Optional.empty();
    }

    String stored() {
        return Json.write(this);
    }
}
