package dev.tidemark.capture.log.mysql;

import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.BinlogStream;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.store.journal.JournalWriter;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.stream.Stream;

/** One connection's stretch of the log. It keeps the journal's origin up to date, and measures the lag. */
final class BinlogSession implements BinlogStream.Receiver {
    static final String RESET = "The binary log was reset.";

    private static final long WATCH_INTERVAL = Duration.ofSeconds(2).toNanos();

    private final MysqlSource source;
    private final JournalWriter journal;
    private final BinlogTransactions transactions;
    private final BinlogOrigin origin;
    private final ReadGtids gtids;
    private final BinlogDecoder decoder;
    private BinlogSample unreached;
    private long watchedAt = System.nanoTime() - WATCH_INTERVAL;
    private String file;

    BinlogSession(
            MysqlSource source,
            JournalWriter journal,
            BinlogTransactions transactions,
            BinlogOrigin origin,
            BinlogSample start) {
        this.source = source;
        this.journal = journal;
        this.transactions = transactions;
        this.origin = origin;
        this.unreached = start;
        file = origin.file();
        gtids = new ReadGtids(origin.gtids());
        decoder = new BinlogDecoder(transactions, gtids, journal.position(), origin.shift(), start.checksummed());
        journal.describeBy(this::presentOrigin);
        learnGtids();
        storeOrigin();
        transactions.tick(true);
    }

    @Override
    public boolean receive(InputStream event) throws IOException {
        boolean idle = decoder.decode(event);
        if (transactions.isOpen()) {
            return true;
        }
        noteFile();
        transactions.tick(idle);
        return System.nanoTime() - watchedAt < WATCH_INTERVAL || watch();
    }

    private void noteFile() throws BinlogDecoder.Broken {
        String present = decoder.file();
        if (!present.isEmpty() && !present.equals(file)) {
            if (file.startsWith(present.substring(0, present.indexOf('@') + 1))) {
                throw new BinlogDecoder.Broken(RESET);
            }
            file = present;
            storeOrigin();
        }
    }

    private String presentOrigin() {
        return origin.with(file, gtids.before(journal.reached())).stored();
    }

    /** If the reader is ahead of the journal, the origin is stored with the next position. */
    private void storeOrigin() {
        if (journal.position() == journal.reached() && !presentOrigin().equals(journal.origin())) {
            journal.startAt(presentOrigin(), journal.position());
        }
    }

    private void learnGtids() {
        if (!gtids.areKnown()) {
            source.callAsGranted(connection -> {
                BinlogServer log = new BinlogServer(connection);
                if (log.identity().equals(origin.server())) {
                    gtids.takeFrom(log, origin.shift());
                }
                return true;
            });
        }
    }

    /** Returns whether runs still read the server that this log comes from. */
    private boolean watch() {
        BinlogSample now = BinlogSample.of(source);
        watchedAt = System.nanoTime();
        long end = now.end().place() + origin.shift();
        if (!now.identity().equals(origin.server()) || end < journal.position()) {
            return false;
        }
        BinlogSample passed = Stream.of(now, unreached)
                .filter(sample -> sample.end().place() + origin.shift() <= journal.reached())
                .findFirst()
                .orElse(null);
        // The difference of two places counts bytes only within one file, so each earlier file counts as a full one.
        long files = BinlogServer.fileOf(end) - BinlogServer.fileOf(journal.reached());
        long behind = (files << 30) + BinlogServer.offsetOf(end) - BinlogServer.offsetOf(journal.reached());
        journal.measured(
                journal.reached() + behind, passed == null ? null : Duration.ofNanos(now.nanos() - passed.nanos()));
        unreached = passed == null ? unreached : now;
        learnGtids();
        storeOrigin();
        return true;
    }
}
