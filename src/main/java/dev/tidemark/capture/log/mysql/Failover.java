package dev.tidemark.capture.log.mysql;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.jdbc.JdbcSource;
import dev.tidemark.source.mysql.BinlogServer;
import dev.tidemark.source.mysql.MysqlCatalog;
import dev.tidemark.source.mysql.MysqlSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds the place in another server's log that has exactly the journal's transactions before it. No run shows a row
 * before the journal has its transaction, so from there on every subscriber can go on as if nothing had happened.
 */
record Failover(MysqlSource source, BinlogSample server, Cancellation cancellation) {
    static final String DIVERGED = "it has transactions of its own among those of the former one";

    private static final String ANOTHER = "The source is another server than before, and ";
    private static final Duration CATCHING_UP = Duration.ofSeconds(10);
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** Fails with {@link BinlogDecoder.Broken} if there is no such place. */
    long placeBehind(String journalled, List<LoggedTable.Spec> feeds) throws IOException {
        Gtids read = Gtids.parse(journalled).orElseThrow(() -> broken("GTIDs are off, or tagged"));
        if (!ask(connection -> comesToHave(connection, read))) {
            throw broken("it lacks transactions that the former one had");
        }
        Optional<String> obstacle = ask(connection -> obstacle(connection, feeds));
        if (obstacle.isPresent()) {
            throw broken("it cannot go on: " + obstacle.get());
        }
        GtidSearch search = new GtidSearch(source, server, cancellation);
        long end = ask(connection -> new BinlogServer(connection).settled().seen());
        boolean hasNoMore = ask(connection ->
                executed(connection).filter(now -> now.areAmong(read)).isPresent());
        long place = hasNoMore
                ? end
                : search.firstNotAmong(
                        read,
                        ask(connection -> new BinlogServer(connection).end().place()));
        // On MySQL, the reader notices if a transaction comes again behind that place. MariaDB's GTIDs do not show it.
        if (read instanceof Gtids.Domains domains && !domains.areExactly(search.before(place))) {
            throw broken(DIVERGED);
        }
        return place;
    }

    /** A replica may be a moment behind. */
    private boolean comesToHave(Connection connection, Gtids read) throws SQLException {
        long deadline = System.nanoTime() + CATCHING_UP.toNanos();
        while (true) {
            boolean mayGetMore = new MysqlCatalog(connection).isReplica() && System.nanoTime() - deadline < 0;
            boolean has = executed(connection).filter(read::areAmong).isPresent();
            if (has || !mayGetMore) {
                return has;
            }
            cancellation.check();
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    /** With its columns in another order, a masked value would reach the journal as that of another column. */
    private static Optional<String> obstacle(Connection connection, List<LoggedTable.Spec> feeds) throws SQLException {
        try {
            new BinlogRequirements(connection)
                    .require(feeds.stream().map(feed -> feed.table().schema()).toList());
        } catch (Problem refusal) {
            return Optional.of(refusal.detail().replaceFirst("\\.$", ""));
        }
        for (LoggedTable.Spec feed : feeds) {
            VersionSpec versions = feed.versions();
            if (versions != null
                    && !versions.masks().isEmpty()
                    && !LoggedTable.columns(connection, feed.table().stored()).containsAll(versions.columns())) {
                return Optional.of(feed.table().shown() + " has other columns there");
            }
        }
        return Optional.empty();
    }

    private static Optional<Gtids> executed(Connection connection) throws SQLException {
        return Gtids.parse(new BinlogServer(connection).gtids());
    }

    private <T> T ask(JdbcSource.Work<T> question) {
        return source.call(connection -> {
            if (!new BinlogServer(connection).identity().equals(server.identity())) {
                throw ProblemCode.SOURCE_UNAVAILABLE.because(
                        "The source '" + source.name() + "' is now one server and now another. Try again.");
            }
            return question.run(connection);
        });
    }

    static BinlogDecoder.Broken broken(String why) {
        return new BinlogDecoder.Broken(ANOTHER + why + ".");
    }
}
