package dev.tidemark.source.odp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.source.odp.StandInGateway.Closing;
import dev.tidemark.source.odp.StandInQueue.EmptyDelta;
import dev.tidemark.source.odp.StandInQueue.Reread;
import dev.tidemark.support.Api;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceProcess;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OdpFaultsIT extends GatewayTest {

    @ParameterizedTest
    @CsvSource({
        "SAME_ROWS, DELTA_LINK, SAME_TOKEN, true",
        "SAME_ROWS, NEXT_LINK, NO_TOKEN, false",
        "SAME_ROWS, NOWHERE, NEW_TOKEN, true",
        "ALL_SINCE, DELTA_LINK, NO_TOKEN, false",
        "ALL_SINCE, NEXT_LINK, NEW_TOKEN, true",
        "ALL_SINCE, NOWHERE, SAME_TOKEN, false"
    })
    void losesNothingUnderAnyReadingOfTheProtocol(Reread reread, Closing closing, EmptyDelta empty, boolean forgets) {
        queue.reread = reread;
        queue.emptyDelta = empty;
        queue.forgetsConfirmedTokens = forgets;
        queue.sendsBeforeImages = forgets;
        sap.closing = closing;
        Replica replica = loaded();
        assertThat(sync(replica)).isEmpty();
        Random random = new Random(7);

        for (StandInGateway.Fault fault :
                List.of(StandInGateway.drop(), StandInGateway.dropInMidPage(), StandInGateway.refusal(500, ""))) {
            change(random);
            String pointer = api.get(replica.path()).text("/pointer");
            sap.onPage(2, fault);
            api.post(replica.path() + "/delta").expect(503, "SOURCE_UNAVAILABLE");
            assertThat(api.get(replica.path()).text("/pointer")).isEqualTo(pointer);
            change(random);

            // The rows of the broken read, then those since.
            replica.sync();
            replica.sync();
            assertMatches(replica);
        }
        assertThat(sap.initialLoads()).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"NOTHING", "ONLY_NEWER"})
    void healsIfSapNeverRepeatsADelta(Reread reread) {
        queue.reread = reread;
        Replica replica = loaded();
        change(new Random(1));
        sap.onPage(2, StandInGateway.drop());
        api.post(replica.path() + "/delta").expect(503);
        queue.put(99, "west", "1.00");

        assertHeals(replica, "broke off");
    }

    @Test
    void waitsForAnotherReadAndForAPackageInEveryErrorFormat() {
        Replica replica = loaded();
        change(new Random(1));
        sap.onPage(1, StandInGateway.refusal(400, "RSODP_ODATA\\/013"));
        sap.onPage(1, exchange -> StandInGateway.send(exchange, 400, "<error><code>RSODP_ODATA/013</code></error>"));
        sap.onPage(2, exchange -> StandInGateway.send(exchange, 400, "Not ready (RSODP_ODATA/012)"));

        replica.sync();

        assertMatches(replica);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anExpiredTokenHeals(boolean answersGone) {
        Replica replica = loaded();
        queue.terminate();
        queue.delete(1);
        if (answersGone) {
            sap.onPage(1, StandInGateway.refusal(410, ""));
        }

        assertHeals(replica, "token");
    }

    @Test
    void waitsWhileSapPreparesALoad() {
        Replica replica = subscribe("{}");
        sap.onPage(1, StandInGateway.accepted(Map.of("Retry-After", "0")));
        sap.onPage(1, StandInGateway.accepted(Map.of("Retry-After", "Sun, 06 Nov 1994 08:49:37 GMT")));
        sap.onPage(2, StandInGateway.accepted(Map.of("Location", "Set?$skiptoken=0+3&polled=yes")));

        assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4");
        assertThat(sap.requests).anyMatch(request -> request.contains("polled=yes"));
    }

    @Test
    void failsAtOnceIfSapAsksForLongerThanARunMayWait() {
        Replica replica = subscribe("{}");
        sap.onPage(1, StandInGateway.accepted(Map.of("Retry-After", "86400")));

        assertThat(api.post(replica.path() + "/delta").expect(503).detail()).contains("tidemark.odp.prepare-timeout");
    }

    @ParameterizedTest
    @EnumSource(names = {"DELTA_LINK", "NEXT_LINK"})
    void sendsATokenBackInSapsSpelling(Closing closing) {
        sap.tokenOption = "$deltatoken";
        sap.closing = closing;
        Replica replica = loaded();

        queue.delete(1);
        assertThat(sync(replica)).containsExactly("D1");
        queue.delete(2);
        assertThat(sync(replica)).containsExactly("D2");
    }

    @Test
    void neverTakesTheTokenOfAnEndedSubscription() {
        sap.closing = Closing.NOWHERE;
        queue.initialLoad();
        sap.outdatedTokenLists.addAll(Collections.nCopies(3, queue.tokens()));
        queue.terminate();

        Replica replica = loaded();

        assertThat(api.get(replica.path()).text("/pointer"))
                .isEqualTo(queue.tokens().get(0).value());
    }

    @Test
    void anEndedSubscriptionThatIsStillListedDoesNotMakeTheQueueSomebodyElses() {
        queue.initialLoad();
        sap.outdatedTokenLists.addAll(Collections.nCopies(9, queue.tokens()));
        queue.terminate();

        api.delete(loaded().path()).expect(200);

        assertThat(queue.isSubscribed()).isFalse();
    }

    @Test
    void neverResendsAnInitialLoad() {
        Replica replica = subscribe("{}");
        List<StandInGateway.Fault> faults = List.of(
                StandInGateway.drop(), StandInGateway.refusal(503, ""), StandInGateway.refusal(400, "RSODP_ODATA/012"));
        for (StandInGateway.Fault fault : faults) {
            sap.onPage(1, fault);
            assertThat(api.post(replica.path() + "/delta").expect(503).body()).doesNotContain("Miller");
        }

        assertThat(sap.initialLoads()).isEqualTo(faults.size());
        sap.onPage(2, StandInGateway.drop());
        api.post(replica.path() + "/delta").expect(503);
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4");
    }

    @Test
    void aLoadThatSapDoesNotTrackFails() {
        sap.tracks = false;

        assertThat(api.post(subscribe("{}").path() + "/delta").expect(422).detail())
                .contains("no delta token");
    }

    @Test
    void whatIsNoWholeFeedIsNoEmptyDelta() {
        Replica replica = loaded();
        for (String body : List.of(
                "",
                "<html>Log on</html>",
                "{\"d\":{}}",
                "{\"d\":{\"results\":[]}",
                "{\"d\":{\"results\":[]},\"error\":{}}",
                "{\"d\":{\"results\":[],\"__next\":\"EntityOfZORDERS?$format=json\"}}")) {
            sap.onPage(1, exchange -> StandInGateway.send(exchange, 200, body));
            assertThat(api.post(replica.path() + "/delta").status()).as(body).isIn(422, 503);
        }
        assertThat(sap.initialLoads()).isOne();
    }

    @Test
    void followsNoLinkOrRedirectToAnotherOrigin() {
        StandInGateway stranger = anotherGateway();
        sap.linkBase = stranger.url() + "/sap/opu/odata/sap/ZORDERS_SRV/";
        Replica replica = loaded();
        sap.onPage(1, exchange -> {
            exchange.getResponseHeaders().add("Location", stranger.url());
            StandInGateway.send(exchange, 302, "");
        });

        assertThat(api.post(replica.path() + "/delta").expect(422).detail()).contains("redirect");
        assertThat(stranger.requests).isEmpty();
    }

    @Test
    void aWrongPasswordIsTriedOnceAndNeverShown() {
        Response refused = define(
                unique("sap"),
                connection(StandInGateway.settings(sap.url(), "wrong-one")),
                "\"delta\":{\"method\":\"ODP\"}");

        assertThat(refused.expect(422).detail()).contains("password").doesNotContain("wrong-one");
        assertThat(sap.requests).hasSize(1);
    }

    @Test
    void aCancelEndsTheWaitForASlowPage() {
        Replica replica = loaded();
        change(new Random(1));
        AtomicBoolean waiting = new AtomicBoolean();
        sap.onPage(2, StandInGateway.hang(waiting));
        api.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
        await().untilTrue(waiting);

        api.post(replica.path() + "/runs/2/cancel").expect(200);

        replica.sync();
        assertMatches(replica);
    }

    @Test
    @Tag("slow")
    void survivesACrashBetweenPagesAndRecoversWithSapDown() {
        queue.reread = Reread.SAME_ROWS;
        queue.initialLoad();
        try (ServiceProcess service = ServiceProcess.on(newDatabase())
                .with("tidemark.connections.erp.kind", "odp")
                .with("tidemark.connections.erp.url", sap.url())
                .with("tidemark.connections.erp.username", "TIDEMARK")
                .with("tidemark.connections.erp.password", StandInGateway.PASSWORD)
                .with("tidemark.connections.erp.sap-client", "001")
                .with("tidemark.odp.take-over", "erp/zorders_srv")
                .with("tidemark.source.read-timeout", "3s")
                .with("tidemark.runs.takeover-after", "5s")
                .start()) {
            Api own = service.api();
            own.put("/entities/orders", """
                    {"connection":"erp","service":"ZORDERS_SRV","entitySet":"EntityOfZORDERS","delta":{"method":"ODP"}}""").expect(201);
            Replica replica = new Replica(own, "orders", "reader", "ID");
            replica.sync();
            change(new Random(1));
            sap.onPage(2, StandInGateway.hang(new AtomicBoolean()));
            assertThat(own.post(replica.path() + "/delta").expect(503).detail()).contains("in time");
            AtomicBoolean betweenPages = new AtomicBoolean();
            sap.onPage(2, StandInGateway.hang(betweenPages));
            own.header("Prefer", "wait=0").post(replica.path() + "/runs").expect(202);
            await().untilTrue(betweenPages);

            service.restart();

            Response delta = await().atMost(Duration.ofMinutes(2))
                    .until(() -> own.post(replica.path() + "/delta"), answer -> answer.status() == 200);
            sap.close();
            Response recovered = own.get(replica.path() + "/recovery");
            assertThat(recovered.bytes()).isEqualTo(delta.bytes());
            replica.apply(recovered);
            assertMatches(replica);
            assertThat(service.log()).doesNotContain(StandInGateway.PASSWORD);
        }
    }

    /** More than a page of changes. */
    private void change(Random random) {
        for (int i = 0; i < 10; i++) {
            int id = random.nextInt(8);
            if (random.nextInt(4) == 0) {
                queue.delete(id);
            } else {
                queue.put(id, "west", random.nextInt(1000) + ".25");
            }
        }
    }
}
