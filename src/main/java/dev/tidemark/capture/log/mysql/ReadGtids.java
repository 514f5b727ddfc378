package dev.tidemark.capture.log.mysql;

import dev.tidemark.source.mysql.BinlogServer;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The GTIDs of all that a reader has passed, as long as every transaction has one. */
final class ReadGtids {
    private @Nullable Gtids gtids;

    /** Before this place, they may include transactions that are still to come. */
    private long exactFrom;

    ReadGtids(String stored) {
        gtids = Gtids.parse(stored).orElse(null);
    }

    boolean areKnown() {
        return gtids != null;
    }

    /** No server tells its GTIDs and its place at one instant, so they are exact once the reader has passed a later place. */
    void takeFrom(BinlogServer log, long shift) throws SQLException {
        if (Gtids.parse(log.gtids()).isPresent()) {
            log.settled();
            String executed = log.gtids();
            exactFrom = log.end().place() + shift;
            gtids = Gtids.parse(executed).orElse(null);
        }
    }

    void add(String gtid, long place) throws BinlogDecoder.Broken {
        if (gtids != null && !gtids.add(gtid) && place >= exactFrom) {
            throw Failover.broken(Failover.DIVERGED);
        }
    }

    void forget() {
        gtids = null;
    }

    /** Their text for a reader at this place; empty if they are not known. */
    String before(long place) {
        return gtids == null || place < exactFrom ? "" : gtids.toString();
    }
}
