package dev.tidemark.store.journal;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.UUID;

/** Whose journal it is. The same name marks what the reader keeps in the source, so a copied installation has others. */
public record JournalName(String installation, String connection) {
    private static final int READABLE_CHARACTERS = 24;
    private static final int HASH_CHARACTERS = 8;

    /** How all names of an installation begin. */
    public static String prefix(String installation) {
        return "tidemark_" + installation + "_";
    }

    /** Lower-case letters, digits and underscores, at most 55. */
    public String value() {
        String lower = connection.toLowerCase(Locale.ROOT);
        String readable = lower.replaceAll("[^a-z0-9]", "_");
        String hash =
                UUID.nameUUIDFromBytes(lower.getBytes(StandardCharsets.UTF_8)).toString();
        return prefix(installation) + readable.substring(0, Math.min(readable.length(), READABLE_CHARACTERS)) + "_"
                + hash.substring(0, HASH_CHARACTERS);
    }
}
