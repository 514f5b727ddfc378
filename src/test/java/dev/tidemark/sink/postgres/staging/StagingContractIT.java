package dev.tidemark.sink.postgres.staging;

import dev.tidemark.sink.postgres.PostgresSinkContract;
import dev.tidemark.support.Response;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

class StagingContractIT extends PostgresSinkContract {
    private final Set<String> areas = new HashSet<>();

    @Override
    protected String definition(Feed feed) {
        if (areas.add(feed.name)) {
            api.put("/staging-areas/" + feed.name, "{\"connection\":\"%s\",\"schema\":\"%s\"}", warehouse, feed.name)
                    .expect(201);
        }
        return "{\"kind\":\"STAGING\",\"area\":\"%s\",\"table\":\"t\"}".formatted(feed.name);
    }

    @Override
    protected String table(Feed feed) {
        return feed.name + ".t";
    }

    @Override
    protected List<String> rows(Feed feed) {
        return lines(dwh, "SELECT id, v FROM " + table(feed) + " WHERE ibmsnap_operation <> 'D' ORDER BY id");
    }

    @Override
    protected List<Response> otherWrites(Feed feed) {
        String area = "/staging-areas/" + feed.name;
        return List.of(
                api.post(area + "/cycles"),
                api.post(area + "/cycles/1/complete"),
                api.post(area + "/tables/t/processed", "{\"operation\":\"A\"}"));
    }
}
