package dev.tidemark.torture;

/** An entity with one subscription, and all that its readers were given. */
record Feed(String entity, String table, String delta, History history) {
    Feed(String entity, String table, String delta) {
        this(entity, table, delta, new History());
    }

    String subscription() {
        return "/subscriptions/" + entity + "/tortured";
    }

    boolean isAdditive() {
        return delta.contains("ADDITIVE");
    }
}
