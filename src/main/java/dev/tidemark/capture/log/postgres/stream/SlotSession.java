package dev.tidemark.capture.log.postgres.stream;

import dev.tidemark.capture.log.postgres.server.LogRequirements;
import dev.tidemark.capture.log.postgres.server.PublicationDdl;
import dev.tidemark.capture.log.postgres.server.ReplicationSlot;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.source.Source;
import dev.tidemark.source.postgres.PostgresSql;
import dev.tidemark.source.postgres.ReplicationStream;
import dev.tidemark.store.journal.JournalWriter;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One stretch of reading a slot: it begins where the journal ends, and confirms only what the journal has stored. */
final class SlotSession {
    private static final Logger LOG = LoggerFactory.getLogger(SlotSession.class);
    private static final int WAIT_MILLIS = 10;
    private static final long WATCH_INTERVAL = Duration.ofSeconds(2).toNanos();
    private static final long FLUSH_INTERVAL = Duration.ofMillis(50).toNanos();
    private static final long LONGEST_SILENCE = Duration.ofMinutes(2).toNanos();

    /**
     * The server decodes only WAL that is on disk, and under synchronous_commit = off a commit is visible before that.
     * A commit of our own flushes it. It needs something to commit, and a message is that without any table.
     */
    private static final String FLUSH = """
        SET LOCAL synchronous_commit = local;
        SELECT pg_logical_emit_message(true, 'tidemark', '') WHERE pg_current_wal_flush_lsn() < pg_current_wal_insert_lsn()""";

    private static final String END =
            "SELECT pg_current_wal_flush_lsn() - '0/0', pg_snapshot_xmax(pg_current_snapshot())::text";

    /** Where the log ended at one moment. */
    private record Sample(long end, long xid, long nanos) {}

    private final Source source;
    private final Connection aside;
    private final ReplicationStream stream;
    private final JournalWriter journal;
    private final PgoutputDecoder decoder;
    private final PublicationDdl publication;
    private final ReplicationSlot slot;
    private @Nullable Sample unreached;
    private boolean warned;

    /** @param aside an ordinary connection, since the stream's can do nothing else */
    SlotSession(
            Source source,
            Connection aside,
            ReplicationStream stream,
            JournalWriter journal,
            PgoutputDecoder decoder,
            PublicationDdl publication) {
        this.source = source;
        this.aside = aside;
        this.stream = stream;
        this.journal = journal;
        this.decoder = decoder;
        this.publication = publication;
        slot = new ReplicationSlot(journal.name());
    }

    /** Returns when the slot or the publication needs another look. */
    void run() throws SQLException, IOException {
        // A reader that is refused still looks after the tables, each time that it tries again.
        keepWritable();
        LogRequirements.requireAsynchronous(aside, source);
        slot.free(aside);
        String origin = slot.origin(aside).orElse(null);
        Optional<String> fault = slot.fault(aside, journal.position());
        if (origin == null || !origin.equals(journal.origin()) || fault.isPresent()) {
            journal.startAfresh(fault.orElse(
                    "The publication " + slot.name() + " was dropped, or the server was restored or failed over."));
            slot.drop(aside);
            if (origin == null) {
                return;
            }
            create(origin);
        }
        stream.start(slot.name(), publication.name(), journal.position());
        // The server would silently begin further on if somebody had moved the slot meanwhile. Now nobody can.
        if (slot.fault(aside, journal.position()).isEmpty()) {
            read();
        }
    }

    private void create(String origin) throws SQLException {
        LogRequirements.requireServer(aside, source, slot.name());
        long start = stream.createSlot(slot.name());
        try {
            journal.startAt(origin, start);
        } catch (RuntimeException e) {
            slot.drop(aside);
            throw e;
        }
    }

    private void read() throws SQLException, IOException {
        long confirmed = 0;
        long heardAt = System.nanoTime();
        long watchedAt = heardAt - WATCH_INTERVAL;
        long flushedAt = heardAt - FLUSH_INTERVAL;
        ReplicationStream.Message message = ReplicationStream.Message.NONE;
        while (true) {
            if (journal.tick(message != ReplicationStream.Message.DATA)) {
                decoder.feedsChanged();
            }
            long now = System.nanoTime();
            boolean watch = now - watchedAt >= WATCH_INTERVAL;
            boolean flush = message == ReplicationStream.Message.NONE
                    && journal.isAwaited()
                    && now - flushedAt >= FLUSH_INTERVAL;
            if (watch) {
                watchedAt = now;
                if (!watch()) {
                    return;
                }
            }
            if (flush) {
                flushedAt = now;
                Statements.transaction(aside, connection -> {
                    Statements.execute(connection, FLUSH);
                    return true;
                });
            }
            if (watch || flush || stream.wantsReply() || journal.position() > confirmed) {
                confirmed = journal.position();
                // The setting can change at any time, and from then on a confirmation would release commits.
                LogRequirements.requireAsynchronous(aside, source);
                stream.confirm(confirmed, watch || flush);
            }
            message = stream.next(WAIT_MILLIS);
            switch (message) {
                case DATA -> decoder.decode();
                case KEEPALIVE -> journal.advance(stream.serverPosition());
                case NONE -> {
                    if (now - heardAt > LONGEST_SILENCE) {
                        throw new IOException("The server is silent");
                    }
                }
            }
            heardAt = message == ReplicationStream.Message.NONE ? heardAt : now;
        }
    }

    /** Measures the lag and looks after the publication. Returns whether that is still the one being read. */
    private boolean watch() throws SQLException {
        if (!slot.origin(aside).equals(Optional.ofNullable(journal.origin()))) {
            return false;
        }
        Sample now = PostgresSql.list(
                        aside, END, (row, number) -> new Sample(row.getLong(1), row.getLong(2), System.nanoTime()))
                .get(0);
        decoder.near(now.xid());
        Sample passed = Stream.of(now, unreached)
                .filter(sample -> sample != null && sample.end() <= journal.reached())
                .findFirst()
                .orElse(null);
        journal.measured(now.end(), passed == null ? null : Duration.ofNanos(now.nanos() - passed.nanos()));
        if (passed != null || unreached == null) {
            unreached = now;
        }
        keepWritable();
        return true;
    }

    /** One table's trouble must not stop the log for all. It is tried again at the next look. */
    private void keepWritable() throws SQLException {
        try {
            publication.keepWritable(aside);
            warned = false;
        } catch (SQLException e) {
            if (aside.isClosed()) {
                throw e;
            }
            if (!warned && !Statements.isLockTimeout(e)) {
                warned = true;
                LOG.warn(
                        "A table of '{}' could not be taken out of the publication {}, or given its former replica identity: SQLSTATE {}",
                        source.name(),
                        publication.name(),
                        e.getSQLState());
            }
        }
    }
}
