package dev.tidemark.api.security;

/** The kinds of name that confine a consumer. */
enum NameScope {
    ENTITY("entity", "entities"),
    SUBSCRIBER("subscriber", "subscribers"),
    AREA("area", "areas"),
    CHARACTERISTIC("characteristic", "characteristics"),
    REPLICATION("replication", "replications");

    private final String pathVariable;
    private final String setting;

    NameScope(String pathVariable, String setting) {
        this.pathVariable = pathVariable;
        this.setting = setting;
    }

    String pathVariable() {
        return pathVariable;
    }

    /** What the list of these names is called in a key's settings and, behind a prefix, in a token's claims. */
    String setting() {
        return setting;
    }
}
