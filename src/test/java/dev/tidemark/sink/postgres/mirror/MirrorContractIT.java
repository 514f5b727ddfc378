package dev.tidemark.sink.postgres.mirror;

import dev.tidemark.sink.postgres.PostgresSinkContract;
import java.util.List;

class MirrorContractIT extends PostgresSinkContract {
    @Override
    protected String definition(Feed feed) {
        return "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\"}".formatted(warehouse, table(feed));
    }

    @Override
    protected String table(Feed feed) {
        return feed.name + ".t";
    }

    @Override
    protected List<String> rows(Feed feed) {
        return lines(dwh, "SELECT id, v FROM " + table(feed) + " ORDER BY id");
    }
}
