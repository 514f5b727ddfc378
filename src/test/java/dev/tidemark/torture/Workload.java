package dev.tidemark.torture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Api;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.torture.History.Anomaly;
import dev.tidemark.torture.History.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

/** Writers on the tables of one schema, and for each feed a reader on either service. */
final class Workload implements AutoCloseable {
    private static final int WRITERS = 4;
    private static final int WRITER_STEPS_PER_FAULT = 20;

    final Cluster cluster;
    final String schema;
    final List<Feed> feeds;
    private final Crowd writers = new Crowd();
    private final Crowd readers = new Crowd();

    /** @param runsMayVanish whether a run that a reader knows may be lost to damage or a restore */
    Workload(Cluster cluster, String schema, List<Feed> feeds, int packageRows, boolean runsMayVanish, Random random) {
        this.cluster = cluster;
        this.schema = schema;
        this.feeds = feeds;
        Api api = cluster.keepRunning(2).api();
        write("CREATE SCHEMA " + schema + ";" + Writer.SCHEMA + Books.SCHEMA);
        for (Feed feed : feeds) {
            Cluster.define(api, feed.entity(), schema + "." + feed.table(), feed.delta());
            api.put(feed.subscription(), "{\"packageRows\":%d}", packageRows).expect(201);
            for (ServiceProcess service : cluster.services) {
                readers.add(random.nextLong(), new Reader(service.api(), feed, runsMayVanish)::readCarelessly);
            }
        }
        writers.allow(WRITER_STEPS_PER_FAULT);
        for (int writer = 0; writer < WRITERS; writer++) {
            writers.add(random.nextLong(), own -> Writer.transact(this, own));
        }
    }

    /** Starts the services that have ended, and gives the writers the work for one fault. */
    void resume() {
        // A service starts in half the time while the others rest.
        writers.allow(0);
        readers.allow(0);
        cluster.keepRunning(2);
        writers.allow(WRITER_STEPS_PER_FAULT);
        readers.allow(Long.MAX_VALUE);
    }

    void restWriters() {
        writers.rest();
    }

    void withoutReaders(Runnable action) {
        readers.rest();
        action.run();
        readers.allow(Long.MAX_VALUE);
    }

    Connection connect() throws SQLException {
        Connection connection = cluster.source.connect();
        connection.setSchema(schema);
        return connection;
    }

    /** Runs the statements in one transaction, again if it loses a deadlock with the writers. */
    void write(String statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute(statements);
            connection.commit();
        } catch (SQLException e) {
            if (!"40P01".equals(e.getSQLState())) {
                throw new IllegalStateException(e);
            }
            write(statements);
        }
    }

    /** Waits for runs that began after this call, so that whatever a fault left open has been brought to an end. */
    void awaitANewRunOfEach(Object after) {
        Map<Feed, Long> begun = feeds.stream().collect(Collectors.toMap(feed -> feed, cluster::lastRun));
        begun.forEach((feed, run) -> await(feed.entity() + " after " + after)
                .atMost(Cluster.PATIENCE)
                .failFast(() -> assertThat(feed.history().refusals()).isEmpty())
                .until(() -> feed.history().lastWholeRun() > run));
    }

    Map<Anomaly, List<String>> judge(Feed feed) {
        Map<Anomaly, List<String>> findings = feed.history()
                .judge(
                        writes("SELECT id, CASE op WHEN 'D' THEN 0 ELSE token END FROM %s.journal WHERE tbl = '%s'"
                                .formatted(schema, feed.table())),
                        writes("SELECT id, token FROM " + schema + "." + feed.table()),
                        feed.isAdditive());
        System.out.printf("  %s: %s%n", feed.entity(), feed.history());
        findings.forEach((anomaly, cases) -> System.out.printf(
                "    %d %s, such as %s%n",
                cases.size(), anomaly, cases.stream().distinct().limit(5).toList()));
        return findings;
    }

    private Set<Write> writes(String query) {
        return cluster.source
                .jdbc()
                .sql(query)
                .query((row, index) -> new Write(row.getLong(1), row.getLong(2)))
                .set();
    }

    @Override
    public void close() {
        try (writers) {
            readers.close();
        }
    }
}
