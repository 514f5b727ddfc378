package dev.tidemark.source.odp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.installation.Installation;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.support.Replica;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class OdpIT extends GatewayTest {

    @Autowired
    private OdpSettings settings;

    @Autowired
    private Installation installation;

    @AfterEach
    void allowNoTakeOver() {
        settings.takeOver().clear();
    }

    @Test
    void loadsThenDeliversEachKeysLastStateAndEndsTheQueueOnDrop() {
        Replica replica = loaded();
        assertThat(api.get(replica.path()).text("/pointer"))
                .isEqualTo(queue.tokens().get(0).value());
        queue.sendsBeforeImages = true;
        queue.put(5, "north", "1.00");
        queue.put(2, "south", "11.00");
        queue.delete(3);
        queue.delete(1);
        queue.put(2, "south", "-12.50");
        queue.put(1, "west", "1.00");

        assertThat(sync(replica)).containsExactly("U1", "U2", "D3", "U5");
        assertMatches(replica);
        assertThat(sync(replica)).isEmpty();

        assertThat(api.delete(replica.path()).expect(200).text("/result")).isEqualTo("DROPPED");
        assertThat(queue.isSubscribed()).isFalse();
        assertThat(sap.initialLoads()).isOne();
    }

    @Test
    void aBeforeImageIsNeverDeliveredAndOneWithoutItsAfterImageHeals() {
        Replica replica = loaded();
        queue.put(2, "south", "11.00");
        queue.send("\"ID\":\"00002\",\"AMOUNT\":\"-10.00\"", "U", -1);
        assertThat(sync(replica)).containsExactly("U2");

        queue.deleteWithABeforeImage(1);

        assertHeals(replica, "before-image");
    }

    @Test
    void anUnknownChangeModeStopsTheRun() {
        Replica replica = loaded();
        String pointer = api.get(replica.path()).text("/pointer");
        queue.send("\"ID\":\"00001\"", "X", 1);

        assertThat(api.post(replica.path() + "/delta")
                        .expect(422, "SOURCE_ERROR")
                        .detail())
                .contains("ODQ_CHANGEMODE");
        assertThat(api.get(replica.path()).text("/pointer")).isEqualTo(pointer);
    }

    @Test
    void withoutDataReadsAndDiscards() {
        Replica replica = subscribe("{\"initMode\":\"WITHOUT_DATA\"}");
        assertThat(sync(replica)).isEmpty();
        queue.put(2, "south", "11.00");

        assertThat(sync(replica)).containsExactly("U2");
    }

    @Test
    void initFiltersNarrowOnlyTheLoad() {
        Replica replica = subscribe("""
                {"initMode":"FILTERED","initFilters":[{"field":"region","op":"EQ","value":"north"}]}""");
        assertThat(sync(replica)).containsExactly("U1", "U3");
        queue.put(2, "south", "11.00");

        assertThat(sync(replica)).containsExactly("U2");
        assertThat(sap.requests).noneMatch(request -> request.contains("$filter"));
    }

    @Test
    void fullReadsLeaveAnotherSubscribersQueueAlone() {
        Replica tracked = loaded();
        Replica full = subscribe("""
                {"initMode":"FULL_EACH_RUN","filters":[{"field":"REGION","op":"IN","value":["north","o'k"]}]}""");
        queue.delete(1);

        assertThat(sync(full)).containsExactly("U3");
        assertThat(sync(full)).containsExactly("U3");
        api.delete(full.path()).expect(200);

        assertThat(sap.requests)
                .anyMatch(request -> request.contains("$filter=(REGION eq 'north' or REGION eq 'o''k')"));
        assertThat(sync(tracked)).containsExactly("D1");
    }

    @Test
    void projectsAndFiltersOnOurSide() {
        Replica replica = subscribe("""
                {"columns":["region"],"filters":[{"field":"AMOUNT","op":"LE","value":10},
                                                 {"field":"ID","op":"NE","value":"00004"}]}""");
        assertThat(replica.sync().get(0)).hasToString("{\"_op\":\"U\",\"ID\":\"00001\",\"REGION\":\"north\"}");
        queue.put(1, "north", "10.01");
        queue.put(4, "north", "99.00");
        queue.put(5, "north", "99.00");
        queue.put(6, "north", "9.00");

        assertThat(sync(replica)).containsExactly("D1", "U6");
    }

    @Test
    void masksAndMarksDeletes() {
        Replica replica = new Replica(api, entity("""
                "mask":{"AMOUNT":"NULL"},
                "delta":{"method":"ODP","deletedWhen":{"field":"REGION","op":"EQ","value":"gone"}}"""), "reader", "ID");
        assertThat(replica.sync()).hasSize(4).allMatch(row -> row.get("AMOUNT").isNull());
        queue.put(2, "gone", "1.00");

        assertThat(sync(replica)).containsExactly("D2");
    }

    @Test
    void readsSapValuesAndSeesANewProperty() {
        Replica replica = loaded();
        sap.moreProperties = """
                <Property Name="DAY" Type="Edm.DateTime" sap:display-format="Date"/>
                <Property Name="AT" Type="Edm.DateTimeOffset"/><Property Name="TIME" Type="Edm.Time"/>
                <Property Name="BIG" Type="Edm.Int64"/><Property Name="N" Type="Edm.Int32"/>
                <Property Name="OK" Type="Edm.Boolean"/><Property Name="PLACE" Type="ZORDERS_SRV.Place"/>""";
        queue.send("""
                "PLACE":{"CITY":"Köln","n":[1.10]},"ID":"007","AMOUNT":null,"DAY":"\\/Date(1722297600000)\\/",
                "AT":"\\/Date(0+0060)\\/","TIME":"PT11H10M59S","BIG":"9007199254740995","N":5,"OK":true""", "", 1);

        assertThat(api.post(replica.path() + "/delta").expect(200).lines()).containsExactly("""
                {"_op":"U","ID":"007","REGION":null,"AMOUNT":null,"DAY":"2024-07-30","AT":"1969-12-31T23:00:00Z",\
                "TIME":"11:10:59","BIG":9007199254740995,"N":5,"OK":true,\
                "PLACE":"{\\"CITY\\":\\"Köln\\",\\"n\\":[1.10]}"}""");
    }

    @Test
    void aSetThatDeclaresEveryPropertyAsKeyNeedsAKeyOfItsOwn() {
        sap.keyProperties = "ID,REGION,AMOUNT,ODQ_CHANGEMODE,ODQ_ENTITYCNTR";
        assertThat(define(unique("sap"), erp, "\"delta\":{\"method\":\"ODP\"}")
                        .expect(422)
                        .detail())
                .contains("key");
        Replica replica = new Replica(api, entity("\"key\":[\"id\"],\"delta\":{\"method\":\"ODP\"}"), "reader", "ID");
        sync(replica);
        queue.put(1, "west", "1.00");

        assertThat(sync(replica)).containsExactly("U1");
        assertMatches(replica);
    }

    @Test
    void aKeyThatIsNotUniqueFailsTheLoad() {
        String entity = entity("\"key\":[\"REGION\"],\"delta\":{\"method\":\"ODP\"}");

        api.post("/subscriptions/" + entity + "/reader/delta").expect(422, "INVALID_KEY");
    }

    @Test
    void aSecondSubscriberOfOursIsRefusedUntilTheFirstIsDropped() {
        Replica first = subscribe("{}");
        String other = unique("sap");
        define(
                        other,
                        connection(StandInGateway.settings(sap.url() + "/", StandInGateway.PASSWORD)),
                        "\"delta\":{\"method\":\"ODP\"}")
                .expect(201);

        assertThat(api.put("/subscriptions/" + other + "/second", "{}")
                        .expect(409)
                        .detail())
                .contains("/reader");
        api.delete(first.path()).expect(200);
        api.put("/subscriptions/" + other + "/second", "{}").expect(201);
    }

    @Test
    void neverTakesOverOrEndsSomebodyElsesSubscription() {
        queue.initialLoad();
        assertThat(api.put("/subscriptions/" + odpEntity() + "/reader", "{}")
                        .expect(409)
                        .detail())
                .contains("take-over");
        queue.terminate();
        Replica replica = loaded();

        String theirs = queue.initialLoad().token();

        api.post(replica.path() + "/delta").expect(409, "CONFLICT");
        api.delete(replica.path()).expect(200);
        assertThat(queue.tokens()).extracting(StandInQueue.Token::value).containsExactly(theirs);
    }

    @Test
    void aCopyOfTheStateDatabaseLeavesTheOriginalsQueueAlone() {
        Replica replica = inheritedFromAnotherInstallation();
        List<StandInQueue.Token> originals = queue.tokens();
        // The copy's settings are the original's, which may allow a take-over from long ago.
        settings.takeOver().add(erp + "/" + StandInGateway.SERVICE);

        assertThat(api.post(replica.path() + "/delta").expect(409, "CONFLICT").detail())
                .contains("copy", "tidemark.odp.take-over", installation.name());
        api.post(replica.path() + "/reinit").expect(200);
        api.post(replica.path() + "/delta").expect(409, "CONFLICT");
        api.delete(replica.path()).expect(200);
        api.put(replica.path(), "{}").expect(409, "CONFLICT");

        assertThat(queue.tokens()).isEqualTo(originals);
        assertThat(sap.initialLoads()).isOne();
    }

    @Test
    void aMovedInstallationTakesTheQueueOverWhenItIsNamed() {
        Replica replica = inheritedFromAnotherInstallation();
        queue.delete(1);

        settings.takeOver().add(installation.name());
        assertHeals(replica, "state database");
        settings.takeOver().clear();

        queue.delete(2);
        assertThat(sync(replica)).containsExactly("D2");
    }

    private Replica inheritedFromAnotherInstallation() {
        Replica replica = loaded();
        STATE.execute("UPDATE odp_claim SET installation = 'theoriginal1' WHERE queue LIKE ?", sap.url() + " %");
        return replica;
    }

    @Test
    void listsTheCustomersServicesByTheirUrlsAPageAtATime() {
        String tables = "/connections/" + erp + "/tables";

        assertThat(api.get(tables + "?limit=2").expect(200).text("/items/0/name"))
                .isEqualTo("/ACME/S10;v=0002/AttrOfZITEMS");
        assertThat(sap.requests)
                .filteredOn(request -> request.contains("$metadata"))
                .hasSize(1);

        assertThat(api.items(tables + "?limit=51"))
                .map(table -> table.get("name").asString())
                .hasSize(3 * 61)
                .isSorted()
                .doesNotHaveDuplicates()
                .contains(StandInGateway.SERVICE + "/" + StandInGateway.SET);
        assertThat(sap.requests).noneMatch(request -> request.matches(".*API_\\d+/.*"));
    }

    @Test
    void aSetWithoutTrackingCanBeCompared() {
        String untracked = """
                {"connection":"%s","service":"ZORDERS_SRV","entitySet":"Untracked","delta":{"method":"ODP"}}""";
        assertThat(api.put("/entities/" + unique("sap"), untracked, erp)
                        .expect(422)
                        .detail())
                .contains("COMPARE");
        Replica replica = new Replica(api, entity("\"delta\":{\"method\":\"COMPARE\"}"), "reader", "ID");
        sync(replica);
        queue.delete(3);
        queue.put(1, "west", "1.00");

        assertThat(sync(replica)).containsExactly("D3", "U1");
        assertThat(queue.isSubscribed()).isFalse();
    }

    @Test
    void aFullReadGoesOnBehindItsCheckpoint() {
        Selection behindTwo =
                Selection.of(List.of("ID"), List.of()).inKeyOrder(List.of("AMOUNT", "ID"), List.of("10.00", "00002"));
        queue.put(0, "west", "100.00");
        queue.put(9, "west", "9.00");
        List<String> ids = new ArrayList<>();
        Origin origin = new Origin.EntitySet(StandInGateway.SERVICE, StandInGateway.SET);

        try (Snapshot snapshot = sources.get(erp).snapshot(origin, new Cancellation());
                RowCursor rows = snapshot.read(behindTwo)) {
            while (rows.next()) {
                ids.add(rows.text(0));
            }
        }

        assertThat(ids).containsExactly("00003", "00004", "00000");
    }

    @Test
    void discoversAndPreviewsWithoutSubscribing() {
        assertThat(api.items("/connections"))
                .anyMatch(item -> item.get("name").asString().equals(erp)
                        && item.get("reachable").asBoolean());
        assertThat(api.get("/connections/" + erp + "/tables?after=Z")
                        .expect(200)
                        .body())
                .contains(StandInGateway.SET)
                .doesNotContain("DeltaLinks");
        assertThat(api.get("/entities/" + odpEntity() + "/preview?limit=2")
                        .expect(200)
                        .body())
                .contains("00002")
                .doesNotContain("00003");
        assertThat(queue.isSubscribed()).isFalse();
    }

    @Test
    void namesWhatIsWrongWithADefinition() {
        String definition = "{\"connection\":\"" + erp + "\",%s,\"delta\":{\"method\":\"ODP\"}}";
        Map.of(
                        "\"service\":\"ZNONE_SRV\",\"entitySet\":\"x\"", "MAINT_SERVICE",
                        "\"service\":\"../ZORDERS_SRV\",\"entitySet\":\"x\"", "technical name",
                        "\"service\":\"ZORDERS_SRV\",\"entitySet\":\"x\"", StandInGateway.SET,
                        "\"table\":\"orders\"", "service and entitySet")
                .forEach((origin, hint) -> assertThat(api.put("/entities/" + unique("sap"), definition, origin)
                                .expect(422, "INVALID_DEFINITION")
                                .detail())
                        .contains(hint));
    }
}
