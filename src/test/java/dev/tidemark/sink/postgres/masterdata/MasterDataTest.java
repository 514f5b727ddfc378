package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.TargetTest;
import dev.tidemark.support.Response;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests that each have a characteristic of their own, with the key {@code cc}, in the schema md. */
abstract class MasterDataTest extends TargetTest {
    static final String DATED = ",\"dateFrom\":\"valid_from\",\"dateTo\":\"valid_to\"";

    String name;
    String path;

    @BeforeEach
    final void nameCharacteristic() {
        name = unique("cc");
        path = "/characteristics/" + name;
    }

    /** @param more further fields, each behind a comma */
    Response define(String more) {
        return api.put(path, "{\"connection\":\"%s\",\"schema\":\"md\",\"key\":[\"cc\"]%s}", warehouse, more);
    }

    Response attach(Feed feed, String kind, String more) {
        return feed.putTarget("{\"kind\":\"%s\",\"characteristic\":\"%s\"%s}", kind, name, more);
    }

    /** Loads the time-independent attribute owner. */
    Feed owners() {
        define(",\"attributes\":[\"owner\"]").expect(201);
        Feed feed = feed("cc text PRIMARY KEY, owner text");
        attach(feed, "ATTRIBUTES", "").expect(201);
        return feed;
    }

    /** Loads the time-dependent attribute manager. */
    Feed managers(String key) {
        define(",\"timeDependentAttributes\":[\"manager\"]").expect(201);
        Feed feed = feed("cc text, valid_from date, valid_to date, manager text, PRIMARY KEY (" + key + ")");
        attach(feed, "ATTRIBUTES", DATED).expect(201);
        return feed;
    }

    Response changeRun() {
        return api.post("/change-runs", "{\"characteristics\":[\"%s\"]}", name);
    }

    List<String> records(String query, String... fields) {
        return listed(path + "/records?" + query, fields);
    }

    List<String> pending() {
        return api.items(path + "/pending?limit=1").stream()
                .map(item -> item.toString().replace("\"", ""))
                .toList();
    }
}
