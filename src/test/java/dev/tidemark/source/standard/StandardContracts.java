package dev.tidemark.source.standard;

import static dev.tidemark.contract.CaptureContract.Feature.DELETES;
import static dev.tidemark.contract.CaptureContract.Feature.DELTAS;
import static dev.tidemark.contract.CaptureContract.Feature.POINTER;
import static dev.tidemark.contract.CaptureContract.Feature.REPEAT;
import static dev.tidemark.contract.CaptureContract.Feature.SOURCE_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.contract.CaptureContract;
import dev.tidemark.contract.TestSource;
import dev.tidemark.contract.Wire;
import dev.tidemark.support.Replica;
import java.sql.SQLException;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The capture contract for each method that any JDBC database has. Pointers run without the comparison. */
@Tag("slow")
abstract class StandardContracts {
    abstract TestJdbc open();

    abstract class Contract extends CaptureContract {
        private final String delta;
        private final Set<Feature> features;

        Contract(String delta, Feature... features) {
            this.delta = delta.replace('\'', '"');
            this.features = Set.of(features);
        }

        @Override
        protected TestSource openSource() {
            return open();
        }

        @Override
        protected String delta() {
            return delta;
        }

        @Override
        protected Set<Feature> features() {
            return features;
        }

        @AfterEach
        void dropTable() {
            // Firebird refuses to drop a table that a pooled connection has read.
            if (!source.settings().url().startsWith("jdbc:firebird")) {
                source.execute("DROP TABLE " + orders.name());
            }
        }

        /** A pointer has no guard here, so an entity that does not turn the comparison off must find the row by that. */
        @Test
        @Override
        protected void deliversARowThatCommitsAfterANewerOne() throws SQLException {
            if (!features.contains(POINTER)) {
                assumeTrue(!source.settings().url().matches("jdbc:(sqlite|derby):.*"), "An open write blocks others");
                super.deliversARowThatCommitsAfterANewerOne();
                return;
            }
            JsonNode unguarded = api.get("/entities/" + orders.name()).json();
            assertThat(unguarded.get("warnings").toString()).contains("The guard is OFF");
            String entity = unique("compared");
            api.put(
                            "/entities/" + entity,
                            "{\"connection\":\"%s\",\"table\":\"%s\",\"delta\":%s}",
                            unguarded.get("connection").asString(),
                            orders.name(),
                            delta.replace(",\"reconcile\":false", ""))
                    .expect(201);
            Replica replica = new Replica(api, entity, "reader", "id");
            String late = orders.insertion(5, 5);
            orders.insert(6, 6);
            assertThat(sync(replica)).containsExactly("U1", "U2", "U3", "U4", "U6");
            source.execute(late);
            String run = api.post(replica.path() + "/runs", "{\"type\":\"RECONCILE\"}")
                    .expect(201)
                    .text("/number");
            assertThat(changes(
                            api.get(replica.path() + "/runs/" + run + "/rows").rows()))
                    .containsExactly("U5");
        }

        @Test
        @Override
        protected void goesOnFromItsCheckpointAfterACutConnection() throws Exception {
            assumeTrue(source.settings().url().matches(".*//[^/:]+:\\d+.*"), "The URL names no host and port");
            super.goesOnFromItsCheckpointAfterACutConnection();
        }

        /** Measured, because some protocols take two bytes for a letter. */
        @Override
        protected long bytesBeforeCut(Wire wire, String entity) {
            Replica gauge = new Replica(api, entity, "gauge", "id");
            api.put(gauge.path(), "{}").expect(201);
            long before = wire.carried();
            sync(gauge);
            long load = wire.carried() - before;
            api.delete(gauge.path()).expect(200);
            return load * 5 / 6;
        }
    }

    @Nested
    class ByNumber extends Contract {
        ByNumber() {
            super("{'method':'NUMERIC','field':'seq','reconcile':false}", DELTAS, POINTER, REPEAT);
        }
    }

    @Nested
    class ByDay extends Contract {
        ByDay() {
            super(
                    "{'method':'CALDAY','field':'changed_on','zone':'UTC','safetyUpper':0,'reconcile':false}",
                    DELTAS,
                    POINTER,
                    REPEAT);
        }

        @Override
        protected String until() {
            return orders.today().toString();
        }
    }

    @Nested
    class ByTimestamp extends Contract {
        ByTimestamp() {
            super(
                    "{'method':'TIMESTAMP','field':'changed_at','zone':'UTC','reconcile':false}",
                    DELTAS,
                    POINTER,
                    REPEAT,
                    SOURCE_TIME);
        }
    }

    @Nested
    class ByComparison extends Contract {
        ByComparison() {
            super("{'method':'COMPARE'}", DELTAS, DELETES, REPEAT);
        }
    }

    @Nested
    class WithoutDeltas extends Contract {
        WithoutDeltas() {
            super("{'method':'NONE'}");
        }
    }
}
