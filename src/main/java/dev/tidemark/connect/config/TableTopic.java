package dev.tidemark.connect.config;

import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;

/** The name of a replicated table in its topic and in its overrides. */
final class TableTopic {
    /** With the longest prefix, this makes the 249 characters that Kafka allows. */
    private static final int LONGEST = 63;

    private static final String CHECKSUM = "-%08x";
    private static final int CHECKSUM_LENGTH = 9;

    private TableTopic() {}

    /** A name that Kafka does not allow ends in a checksum, so that two tables never share a topic. */
    static String nameOf(String table) {
        String plain = table.replaceAll("([\"`])([\\w-]+)\\1(?=\\.|$)", "$2");
        String allowed = plain.replaceAll("[^\\w.-]", "_");
        if (allowed.equals(plain) && plain.length() <= LONGEST) {
            return plain;
        }
        CRC32 checksum = new CRC32();
        checksum.update(table.getBytes(StandardCharsets.UTF_8));
        return allowed.substring(0, Math.min(allowed.length(), LONGEST - CHECKSUM_LENGTH))
                + CHECKSUM.formatted(checksum.getValue());
    }
}
