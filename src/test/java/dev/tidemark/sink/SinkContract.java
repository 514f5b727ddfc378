package dev.tidemark.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.definition.installation.Installation;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.spill.Spill;
import dev.tidemark.support.Response;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.support.TransactionTemplate;

/** What every sink does. A subclass says how to define, read and tamper with its kind of target. */
public abstract class SinkContract extends TargetTest {
    private static final String COLUMNS = "id int PRIMARY KEY, v text";
    private static final String COMPARE = "\"delta\":{\"method\":\"COMPARE\"}";

    @Autowired
    private Sinks sinks;

    @Autowired
    private Subscriptions subscriptions;

    @Autowired
    private Runs runs;

    @Autowired
    private Spill spill;

    @Autowired
    private Installation installation;

    @Autowired
    private JdbcClient state;

    @Autowired
    private TransactionTemplate transaction;

    /** The body of a PUT that gives the feed a target of its own, with the key {@code id} and the value {@code v}. */
    protected abstract String definition(Feed feed);

    /** The living rows as {@code "id v"}, in the order of their keys. */
    protected abstract List<String> rows(Feed feed);

    /** Every value of {@code v} that is not NULL, in deleted rows and old versions too. */
    protected abstract List<String> storedValues(Feed feed);

    /** Drops the table that has the rows. */
    protected abstract void drop(Feed feed);

    /** Makes the sink refuse the value {@code refused}. */
    protected abstract void constrain(Feed feed);

    /** Ends a refusal that a sink without constraints cannot tie to one value. */
    protected void relent(Feed feed) {}

    /** Makes it look as if another installation had committed this run last, and had been seen so long ago. */
    protected abstract void writtenBy(Feed feed, Ancestry other, long run, Duration ago);

    /** Calls other than applies that write to the sink. */
    protected List<Response> otherWrites(Feed feed) {
        return List.of();
    }

    @Test
    void followsLoadsDeltasAndReplacingRunsAndIsRebuiltWhenDropped() {
        Feed feed = loaded("{}");
        feed.change("UPDATE %s SET id = 3 WHERE id = 1; UPDATE %s SET v = NULL WHERE id = 2")
                .load();
        assertThat(rows(feed)).containsExactly("2 -", "3 a");

        feed.change("DELETE FROM %s WHERE id = 2").load("FULL");
        assertThat(rows(feed)).containsExactly("3 a");

        drop(feed);
        feed.apply().expect(200);
        assertThat(rows(feed)).containsExactly("3 a");
        assertThat(feed.unconfirmedRuns()).isZero();
    }

    @Test
    void commitsTheRunsOfSeveralTablesOnceAndAllOrNone() {
        Feed first = loaded("{}");
        Feed second = loaded("{}");
        Sink sink = detach(first, second);
        constrain(second);
        Sink.Commit good =
                next(sink, first, first.change("UPDATE %s SET v = 'new'").run("DELTA"));
        Sink.Commit bad =
                next(sink, second, second.change("UPDATE %s SET v = 'refused'").run("DELTA"));

        assertThatThrownBy(() -> sink.commit(List.of(good, bad)))
                .isInstanceOfSatisfying(
                        Problem.class,
                        problem -> assertThat(problem.fields())
                                .containsEntry("run", bad.run().number()));
        assertThat(rows(first)).containsExactly("1 a", "2 b");
        assertThat(sink.bookmark(id(first))).contains(good.expected());

        Sink.Commit mended =
                next(sink, second, second.change("UPDATE %s SET v = 'new'").run("FULL"));
        assertThat(sink.commit(List.of(good, mended))).isInstanceOf(Sink.Committed.class);
        assertThat(rows(first)).containsExactly("1 new", "2 new").isEqualTo(rows(second));
        assertThat(sink.bookmark(id(second)).orElseThrow().run())
                .isEqualTo(mended.run().number());
        assertThat(sink.commit(List.of(good))).isInstanceOf(Sink.Overtaken.class);
    }

    @Test
    void getsPastARefusedRunWithoutALoadOnceTheSourceIsCorrected() {
        Feed feed = loaded("{}");
        constrain(feed);
        feed.change("UPDATE %s SET v = 'refused' WHERE id = 1; INSERT INTO %s VALUES (3, 'c'), (4, 'd')")
                .run("DELTA");
        feed.change("DELETE FROM %s WHERE id IN (2, 4)").run("DELTA");
        feed.apply().expect(422);
        assertThat(rows(feed)).containsExactly("1 a", "2 b");

        relent(feed);
        feed.change("UPDATE %s SET v = 'mended' WHERE id = 1; INSERT INTO %s VALUES (2, 'back')")
                .load();

        assertThat(rows(feed)).containsExactly("1 mended", "2 back", "3 c");
        assertThat(listed(feed.path + "/runs", "type")).containsExactly("DELTA", "DELTA", "DELTA", "INIT");
        assertThat(feed.unconfirmedRuns()).isZero();
    }

    @Test
    void endsWithTheLastChangeOfEachKeyWhereARunHasAllVersions() {
        Feed feed = feed(COLUMNS, LOG, ALL_VERSIONS);
        feed.putTarget(definition(feed)).expect(201);
        feed.load();

        feed.change("INSERT INTO %s VALUES (1, 'a'), (2, 'b'), (3, 'c')")
                .change("UPDATE %s SET v = upper(v)")
                .change("DELETE FROM %s WHERE id = 3")
                .load();
        assertThat(rows(feed)).containsExactly("1 A", "2 B");
        feed.change("DELETE FROM %s WHERE id = 1")
                .change("UPDATE %s SET id = 1")
                .change("UPDATE %s SET v = 'last'")
                .load();
        assertThat(rows(feed)).containsExactly("1 last");
    }

    @Test
    void forgetsWhatANewMaskHides() {
        Feed feed = loaded("{}");
        feed.change("DELETE FROM %s WHERE id = 1").load();

        api.put(
                        "/entities/" + feed.name,
                        "{\"connection\":\"%s\",\"table\":\"%s\",%s,\"mask\":{\"v\":\"HASH\"}}",
                        connection,
                        feed.name,
                        COMPARE)
                .expect(200);
        feed.apply().expect(409, "NOT_LOADED");
        assertThat(storedValues(feed)).isEmpty();

        feed.load();
        assertThat(storedValues(feed)).singleElement().asString().hasSize(64);
    }

    @Test
    void healsWhenTheRunsThatItNeedsHaveExpired() {
        Feed feed = loaded("{\"retention\":\"0s\"}");
        drop(feed);
        assertThat(feed.apply().expect(410, "EXPIRED").detail()).contains("next run is a load");

        feed.load();
        assertThat(rows(feed)).containsExactly("1 a", "2 b");
    }

    @Test
    void healsWhenItIsAheadOfTheStateDatabaseAndNoNumberIsUsedAgain() {
        Feed feed = loaded("{}");
        writtenBy(feed, new Ancestry(installation.name(), List.of()), 9, Duration.ZERO);
        feed.apply().expect(409, "CONFLICT");

        feed.change("DELETE FROM %s WHERE id = 1").load();
        assertThat(rows(feed)).containsExactly("2 b");
        assertThat(feed.target().get("appliedRun").asLong()).isGreaterThan(9);
    }

    @Test
    void aCopyLeavesALivingOriginalAloneAndTakesOverAfterItsSilence() {
        Feed feed = loaded("{}");
        Ancestry original = new Ancestry("original", List.of());
        descendFrom("{original}");
        try {
            writtenBy(feed, original, 1, Duration.ZERO);
            feed.change("DELETE FROM %s WHERE id = 1").run("DELTA");
            assertThat(feed.apply().expect(409).detail()).contains("still using");
            feed.putTarget(definition(feed)).expect(409);
            otherWrites(feed)
                    .forEach(refused -> assertThat(refused.expect(409).detail()).contains("still using"));
            assertThat(rows(feed)).containsExactly("1 a", "2 b");

            writtenBy(feed, original, 1, Duration.ofHours(1));
            feed.apply().expect(200);
            assertThat(rows(feed)).containsExactly("2 b");
        } finally {
            descendFrom("{}");
        }
    }

    @Test
    void anOriginalTakesItsTableBackFromItsCopyButFromAStrangerOnlyWhenAsked() {
        Feed feed = loaded("{}");
        writtenBy(feed, new Ancestry("copy", List.of(installation.name())), 1_000_000, Duration.ZERO);
        assertThat(feed.apply().expect(409).detail()).contains("next run is a load");
        feed.change("DELETE FROM %s WHERE id = 1").load();
        assertThat(rows(feed)).containsExactly("2 b");

        writtenBy(feed, new Ancestry("stranger", List.of()), 1, Duration.ofHours(1));
        assertThat(feed.apply().expect(409).detail()).contains("PUT this target again");
        feed.putTarget(definition(feed)).expect(200);
        feed.apply().expect(200);
        assertThat(rows(feed)).containsExactly("2 b");
    }

    private Feed loaded(String subscription) {
        Feed feed = feed(COLUMNS, COMPARE, subscription).change("INSERT INTO %s VALUES (1, 'a'), (2, 'b')");
        feed.putTarget(definition(feed)).expect(201);
        feed.load();
        assertThat(rows(feed)).containsExactly("1 a", "2 b");
        return feed;
    }

    /** Deletes the feeds' targets, so that only the test writes to their one sink. */
    private Sink detach(Feed... feeds) {
        List<Target> targets = new ArrayList<>();
        for (Feed feed : feeds) {
            SubscribedTable subscribed = sinks.subscribed(subscriptions.get(id(feed)));
            targets.add(new Target(
                    sinks.resolve(Json.read(definition(feed), TargetDefinition.class), subscribed), subscribed));
            api.delete(feed.path + "/target").expect(200);
        }
        return sinks.factory(targets.get(0).definition()).open(targets);
    }

    private Sink.Commit next(Sink sink, Feed feed, long run) {
        Bookmark bookmark = Awaitility.await()
                .pollDelay(Duration.ZERO)
                .until(() -> sink.bookmark(id(feed)), Optional::isPresent)
                .orElseThrow();
        return new Sink.Commit(bookmark, new StoredRun(runs.get(id(feed), run), spill, bookmark));
    }

    private void descendFrom(String predecessors) {
        transaction.executeWithoutResult(status -> {
            state.sql("UPDATE installation SET predecessors = ?::text[], home = NULL")
                    .param(predecessors)
                    .update();
            installation.settle();
        });
        installation.refresh();
    }

    private static SubscriptionId id(Feed feed) {
        return new SubscriptionId(feed.name, feed.name);
    }
}
