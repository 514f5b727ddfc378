package dev.tidemark.capture.log.mysql;

import dev.tidemark.source.Cancellation;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.BinlogStream;
import dev.tidemark.source.mysql.MysqlSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Goes from GTIDs to a place in a server's log, and back. */
record GtidSearch(MysqlSource source, BinlogSample server, Cancellation cancellation) {
    private static final int FIRST_EVENT = 4;
    private static final int LIST_LENGTH = 0x0fffffff;

    /** @param end such a transaction is known to have been executed before this place */
    long firstNotAmong(Gtids read, long end) throws IOException {
        FirstTransaction first = new FirstTransaction(end, server.checksummed());
        source.binlog().followBehind(read.asRequest(), server.id(), cancellation, first);
        return first.place;
    }

    /** Each of MariaDB's files begins with a list of those before it. */
    Gtids.Domains before(long place) throws IOException {
        Gtids.Domains gtids = new Gtids.Domains();
        long offset = BinlogServer.offsetOf(place);
        source.binlog().follow(server.end().base(), place - offset + FIRST_EVENT, server.id(), cancellation, event -> {
            EventHeader header = EventHeader.read(event);
            if (header.type() == EventHeader.MARIADB_GTID) {
                ByteBuffer gtid = EventHeader.bytes(event, header.length());
                gtids.add(Gtids.Domains.name(gtid.getInt(Long.BYTES), header.server(), gtid.getLong(0)));
            } else if (header.type() == EventHeader.MARIADB_GTID_LIST) {
                ByteBuffer list = EventHeader.bytes(event, header.length());
                for (int left = list.getInt() & LIST_LENGTH; left > 0; left--) {
                    gtids.add(Gtids.Domains.name(list.getInt(), Integer.toUnsignedLong(list.getInt()), list.getLong()));
                }
            }
            return header.next() < offset && !header.isHeartbeat();
        });
        return gtids;
    }

    /** Notes where the first transaction that the server sends begins. */
    private static final class FirstTransaction implements BinlogStream.Receiver {
        private final long end;
        private boolean checksummed;
        private long file;
        private long place;

        FirstTransaction(long end, boolean checksummed) {
            this.end = end;
            this.checksummed = checksummed;
        }

        @Override
        public boolean receive(InputStream event) throws IOException {
            EventHeader header = EventHeader.read(event);
            if (header.type() == EventHeader.FORMAT) {
                checksummed = EventHeader.announcesChecksums(EventHeader.bytes(event, header.length()));
            } else if (header.type() == EventHeader.ROTATE) {
                ByteBuffer body =
                        EventHeader.bytes(event, header.length() - (checksummed ? EventHeader.CHECKSUM_BYTES : 0));
                file = BinlogServer.fileOf(EventHeader.rotatesTo(body)) << Integer.SIZE;
            } else if (header.isHeartbeat() && file + header.next() >= end) {
                throw Failover.broken("its binary log lacks transactions that it has executed");
            }
            place = file + header.next() - header.length() - EventHeader.BYTES;
            return !header.isGtid();
        }
    }
}
