package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.postgres.PostgresSinkContract;
import dev.tidemark.support.Response;
import java.util.List;

class MasterDataContractIT extends PostgresSinkContract {
    @Override
    protected String definition(Feed feed) {
        api.put(
                "/characteristics/" + feed.name,
                "{\"connection\":\"%s\",\"schema\":\"%s\",\"key\":[\"id\"],\"attributes\":[\"v\"]}",
                warehouse,
                feed.name);
        return "{\"kind\":\"ATTRIBUTES\",\"characteristic\":\"%s\"}".formatted(feed.name);
    }

    @Override
    protected String table(Feed feed) {
        return feed.name + ".p_" + feed.name;
    }

    @Override
    protected List<String> rows(Feed feed) {
        return lines(dwh, "SELECT id, v FROM %1$s.%1$s_most_recent ORDER BY id".formatted(feed.name));
    }

    @Override
    protected List<Response> otherWrites(Feed feed) {
        return List.of(
                api.post("/change-runs", "{\"characteristics\":[\"%s\"]}", feed.name),
                api.delete("/characteristics/" + feed.name + "/pending"));
    }
}
