package dev.tidemark.sink.postgres.staging;

import dev.tidemark.sink.TargetTest;
import dev.tidemark.support.Response;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests that each have a staging area of their own, in a schema of the same name. */
abstract class StagingTest extends TargetTest {
    String area;
    String areaPath;

    @BeforeEach
    final void defineArea() {
        area = unique("area");
        areaPath = "/staging-areas/" + area;
        api.put(areaPath, "{\"connection\":\"%s\",\"schema\":\"%s\"}", warehouse, area)
                .expect(201);
    }

    Feed stage(Feed feed, String table) {
        feed.putTarget("{\"kind\":\"STAGING\",\"area\":\"%s\",\"table\":\"%s\"}", area, table)
                .expect(201);
        return feed;
    }

    int startCycle() {
        return api.post(areaPath + "/cycles").expect(201).json().get("number").asInt();
    }

    Response end(int cycle, String how) {
        return api.post(areaPath + "/cycles/" + cycle + "/" + how);
    }

    List<String> rows(String table, String operation, String... fields) {
        return listed(areaPath + "/tables/" + table + "/rows?operation=" + operation, fields);
    }

    Response process(String table, String operation) {
        return api.post(areaPath + "/tables/" + table + "/processed", "{\"operation\":\"%s\"}", operation);
    }
}
