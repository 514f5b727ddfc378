package dev.tidemark.capture.log.mysql;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.tidemark.capture.log.LogReader;
import dev.tidemark.capture.log.mysql.image.Charsets;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.MaskKey;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.store.journal.JournalWriter;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.springframework.stereotype.Component;

/** Follows one server's binary log by file and offset, and finds its place in another's by GTIDs. */
@Component
class BinlogReader implements LogReader {
    private static final Set<Integer> PLACE_IS_GONE = Set.of(1236, 1373);
    private static final Set<Integer> DENIED = Set.of(1045, 1227);

    private final JournalHolds holds;
    private final Chunks chunks;
    private final MaskKey maskKey;

    BinlogReader(JournalHolds holds, Chunks chunks, MaskKey maskKey) {
        this.holds = holds;
        this.chunks = chunks;
        this.maskKey = maskKey;
    }

    @Override
    public boolean serves(Source source) {
        return source instanceof MysqlSource;
    }

    @Override
    public void follow(Source source, JournalWriter journal, Cancellation cancellation) {
        MysqlSource mysql = (MysqlSource) source;
        try {
            BinlogSample now = BinlogSample.of(mysql);
            BinlogOrigin origin = enter(mysql, now, journal, cancellation);
            BinlogTransactions transactions =
                    new BinlogTransactions(journal, new FollowedTables(chunks, maskKey, new Charsets(mysql)));
            mysql.binlog()
                    .follow(
                            now.end().base(),
                            journal.position() - origin.shift(),
                            now.id(),
                            cancellation,
                            new BinlogSession(mysql, journal, transactions, origin, now));
        } catch (BinlogDecoder.Broken e) {
            journal.startAfresh(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            int code = e instanceof ServerException refusal ? refusal.getErrorCode() : 0;
            if (DENIED.contains(code)) {
                throw ProblemCode.MISSING_PRIVILEGE.because("The user of '" + source.name()
                        + "' may not read the binary log. Have its DBA grant REPLICATION SLAVE.");
            }
            if (!PLACE_IS_GONE.contains(code)) {
                mysql.reconnect();
                throw ProblemCode.SOURCE_UNAVAILABLE.because(
                        "The source '" + source.name() + "' does not send its binary log ("
                                + (code == 0 ? e.getClass().getSimpleName() : "error " + code)
                                + "). Try again when it is back.");
            }
            journal.startAfresh("The binary log was purged or damaged before Tidemark had read it.");
        }
    }

    /** Gives the journal a place in this server's log. */
    private BinlogOrigin enter(MysqlSource source, BinlogSample now, JournalWriter journal, Cancellation cancellation)
            throws IOException {
        BinlogOrigin last = BinlogOrigin.of(journal.origin()).orElse(null);
        if (last != null && last.server().equals(now.identity())) {
            if (now.end().place() + last.shift() < journal.position()) {
                throw new BinlogDecoder.Broken(BinlogSession.RESET);
            }
            return last;
        }
        BinlogOrigin origin = BinlogOrigin.startingAt(now.identity(), now.end().place());
        if (last != null) {
            source.reconnect();
            List<LoggedTable.Spec> feeds = holds.feedsOf(journal.name()).stream()
                    .map(LoggedTable.Spec::of)
                    .toList();
            long place = new Failover(source, now, cancellation).placeBehind(last.gtids(), feeds);
            origin = last.movedTo(now.identity(), place, journal.position());
        }
        journal.startAt(origin.stored(), origin.since());
        return origin;
    }
}
