package dev.tidemark.benchmark;

/** The {@code delta} parts of the entities that scenarios define. */
final class Deltas {
    static final String NONE = "{\"method\":\"NONE\"}";
    static final String TRIGGER = "{\"method\":\"TRIGGER\"}";
    static final String LOG = "{\"method\":\"LOG\"}";
    static final String COMPARE = "{\"method\":\"COMPARE\"}";
    static final String BY_ID = "{\"method\":\"NUMERIC\",\"field\":\"id\"}";
    static final String BY_TIME = "{\"method\":\"TIMESTAMP\",\"field\":\"updated_at\"}";

    private Deltas() {}
}
