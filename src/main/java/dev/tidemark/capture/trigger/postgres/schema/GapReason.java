package dev.tidemark.capture.trigger.postgres.schema;

/** Why a trigger could not log every key. It says so in the table {@code gap}, and lets the application's write go on. */
public enum GapReason {
    COLUMN("was written while a key column was renamed, dropped or of another type"),
    TRUNCATE_LIMIT("was truncated with more rows than tidemark.trigger.truncate-limit"),
    TRUNCATE_FAILED("was truncated, and its trigger could not read the keys"),
    /** The truncating transaction saw an old snapshot. The keys that it missed are those logged since. */
    TRUNCATE_SNAPSHOT("was truncated by a transaction that is older than its log");

    private final String happened;

    GapReason(String happened) {
        this.happened = happened;
    }

    public String explain(String table) {
        return table + " " + happened + ".";
    }
}
