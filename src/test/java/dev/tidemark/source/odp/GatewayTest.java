package dev.tidemark.source.odp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests with a Gateway of their own, which holds four orders. */
abstract class GatewayTest extends ServiceTest {
    protected StandInGateway sap;
    protected StandInQueue queue;
    protected String erp;

    private final List<StandInGateway> gateways = new ArrayList<>();

    @BeforeEach
    final void startGateway() {
        sap = anotherGateway();
        queue = sap.queue;
        erp = connection(sap.settings());
        IntStream.rangeClosed(1, 4).forEach(id -> queue.put(id, id % 2 == 1 ? "north" : "south", "10.00"));
    }

    @AfterEach
    final void dropSubscriptionsAndStopGateways() {
        api.items("/subscriptions").stream()
                .filter(subscription -> subscription.get("entity").asString().startsWith("sap"))
                .forEach(subscription -> api.delete("/subscriptions/%s/%s?force=true"
                        .formatted(
                                subscription.get("entity").asString(),
                                subscription.get("subscriber").asString())));
        gateways.forEach(StandInGateway::close);
        gateways.clear();
    }

    protected final StandInGateway anotherGateway() {
        StandInGateway gateway = new StandInGateway();
        gateways.add(gateway);
        return gateway;
    }

    protected final Response define(String entity, String connectionName, String more) {
        return api.put("/entities/" + entity, """
                {"connection":"%s","service":"ZORDERS_SRV","entitySet":"entityofzorders",%s}""", connectionName, more);
    }

    protected final String entity(String more) {
        String entity = unique("sap");
        define(entity, erp, more).expect(201);
        return entity;
    }

    protected final String odpEntity() {
        return entity("\"delta\":{\"method\":\"ODP\"}");
    }

    protected final Replica subscribe(String json) {
        Replica replica = new Replica(api, odpEntity(), "reader", "ID");
        api.put(replica.path(), json).expect(201);
        return replica;
    }

    protected final Replica loaded() {
        Replica replica = subscribe("{}");
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4");
        return replica;
    }

    protected static List<String> sync(Replica replica) {
        return replica.sync().stream()
                .map(row -> row.get("_op").asString()
                        + Integer.parseInt(row.get("ID").asString()))
                .toList();
    }

    protected final void assertHeals(Replica replica, String reason) {
        replica.sync();
        assertMatches(replica);
        assertThat(api.items(replica.path() + "/runs"))
                .anyMatch(run -> run.path("healed").asString("").contains(reason));
    }

    protected final void assertMatches(Replica replica) {
        assertThat(replica.rows())
                .containsExactlyInAnyOrderElementsOf(queue.rowsAsJson().stream()
                        .map(row -> Response.parse(row.replaceAll("\"([-\\d.]+)\"}", "$1}")))
                        .toList());
    }
}
