package dev.tidemark.capture.log.mysql;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.tidemark.capture.log.LogReader;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Source;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.BinlogStream;
import dev.tidemark.source.mysql.MysqlSource;
import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.store.journal.JournalWriter;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * Follows the binary log by file and offset. The journal's origin names the server and, once that is known, when the
 * present file was begun, since a log that was reset uses the same names again.
 */
@Component
class BinlogReader implements LogReader {
    private static final Set<Integer> PLACE_IS_GONE = Set.of(1236, 1373);
    private static final Set<Integer> DENIED = Set.of(1045, 1227);
    private static final long WATCH_INTERVAL = Duration.ofSeconds(2).toNanos();

    private record Sample(String server, BinlogServer.End end, long nanos) {
        static Sample of(MysqlSource source) {
            return source.call(connection -> {
                BinlogServer log = new BinlogServer(connection);
                return new Sample(log.identity(), log.end(), System.nanoTime());
            });
        }

        boolean continues(JournalWriter journal) {
            return follows(journal.origin(), server) && end.place() >= journal.position();
        }
    }

    static boolean follows(@Nullable String origin, String server) {
        return origin != null && origin.startsWith(server + " ");
    }

    @Override
    public boolean serves(Source source) {
        return source instanceof MysqlSource;
    }

    @Override
    public void follow(Source source, JournalWriter journal, Cancellation cancellation) {
        MysqlSource mysql = (MysqlSource) source;
        Sample now = Sample.of(mysql);
        if (!now.continues(journal)) {
            journal.startAfresh("The source is another server than before, or its binary log was reset.");
            journal.startAt(now.server() + " ", now.end().place());
        }
        boolean checksummed = !mysql.call(connection -> MysqlSql.strings(connection, "SELECT @@global.binlog_checksum"))
                .contains("NONE");
        try {
            mysql.binlog()
                    .follow(
                            now.end().base(),
                            journal.position(),
                            cancellation,
                            new Session(mysql, journal, now, checksummed));
        } catch (BinlogDecoder.Broken e) {
            journal.startAfresh(String.valueOf(e.getMessage()));
        } catch (IOException e) {
            int code = e instanceof ServerException refusal ? refusal.getErrorCode() : 0;
            if (DENIED.contains(code)) {
                throw ProblemCode.MISSING_PRIVILEGE.because("The user of '" + source.name()
                        + "' may not read the binary log. Have its DBA grant REPLICATION SLAVE.");
            }
            if (!PLACE_IS_GONE.contains(code)) {
                throw ProblemCode.SOURCE_UNAVAILABLE.because(
                        "The source '" + source.name() + "' does not send its binary log ("
                                + (code == 0 ? e.getClass().getSimpleName() : "error " + code)
                                + "). Try again when it is back.");
            }
            journal.startAfresh("The binary log was purged or damaged before Tidemark had read it.");
        }
    }

    /** One connection's stretch of the log. */
    private static final class Session implements BinlogStream.Receiver {
        private final MysqlSource source;
        private final JournalWriter journal;
        private final String server;
        private final BinlogDecoder decoder;
        private Sample unreached;
        private long watchedAt = System.nanoTime() - WATCH_INTERVAL;
        private String file = "";
        private boolean fileIsStored = true;

        Session(MysqlSource source, JournalWriter journal, Sample start, boolean checksummed) {
            this.source = source;
            this.journal = journal;
            this.server = start.server();
            this.unreached = start;
            this.decoder = new BinlogDecoder(journal, checksummed);
            decoder.tick(true);
        }

        @Override
        public boolean receive(InputStream event) throws IOException {
            boolean idle = decoder.decode(event);
            if (decoder.isInTransaction()) {
                return true;
            }
            noteFile();
            decoder.tick(idle);
            return System.nanoTime() - watchedAt < WATCH_INTERVAL || watch();
        }

        private void noteFile() throws BinlogDecoder.Broken {
            String present = decoder.file();
            if (!present.equals(file)) {
                file = present;
                String origin = String.valueOf(journal.origin());
                fileIsStored = file.isEmpty() || origin.endsWith(" " + file);
                if (!fileIsStored && origin.contains(" " + file.substring(0, file.indexOf('@') + 1))) {
                    throw new BinlogDecoder.Broken("The binary log was reset.");
                }
            }
            if (!fileIsStored && journal.position() == journal.reached()) {
                journal.startAt(server + " " + file, journal.position());
                fileIsStored = true;
            }
        }

        /** Measures the lag. Returns whether runs still read the server that this log comes from. */
        private boolean watch() {
            Sample now = Sample.of(source);
            watchedAt = System.nanoTime();
            Sample passed = Stream.of(now, unreached)
                    .filter(sample -> sample.end().place() <= journal.reached())
                    .findFirst()
                    .orElse(null);
            // The difference of two places counts bytes only within one file, so each earlier file counts as a full
            // one.
            long files = BinlogServer.fileOf(now.end().place()) - BinlogServer.fileOf(journal.reached());
            long behind =
                    (files << 30) + BinlogServer.offsetOf(now.end().place()) - BinlogServer.offsetOf(journal.reached());
            journal.measured(
                    journal.reached() + behind, passed == null ? null : Duration.ofNanos(now.nanos() - passed.nanos()));
            unreached = passed == null ? unreached : now;
            return now.continues(journal);
        }
    }
}
