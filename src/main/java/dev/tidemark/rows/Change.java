package dev.tidemark.rows;

/** What happened to a key. */
public enum Change {
    UPSERT("U"),
    DELETE("D");

    private final String code;

    Change(String code) {
        this.code = code;
    }

    /** The value of the operation field. */
    public String code() {
        return code;
    }
}
