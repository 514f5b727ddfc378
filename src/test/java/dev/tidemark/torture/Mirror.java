package dev.tidemark.torture;

import dev.tidemark.support.Api;

/** A table in the warehouse that follows a feed's entity, on a schedule. */
record Mirror(Feed feed, String retention) {
    String subscription() {
        return "/subscriptions/" + feed.entity() + "/mirror";
    }

    String table() {
        return "mirrors." + feed.entity();
    }

    void define(Api api) {
        api.put(subscription(), """
                {"schedule":{"every":"2s"},"retention":"%s"}""", retention).expect(201);
        api.put(subscription() + "/target", """
                {"kind":"TABLE","connection":"warehouse","table":"%s"}""", table()).expect(201);
    }
}
