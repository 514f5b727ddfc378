package dev.tidemark.sink.iceberg.files;

import java.util.UUID;
import org.apache.iceberg.Table;

/** Names the files that Tidemark writes, so that it can tell them from those of other engines. */
public final class OwnFiles {
    private static final String PREFIX = "tidemark-";

    private OwnFiles() {}

    public static String name(String plain) {
        return PREFIX + plain;
    }

    public static boolean includes(String location) {
        return location.startsWith(PREFIX, location.lastIndexOf('/') + 1);
    }

    /** The path holds no partition values, since paths reach logs and outlive masks. */
    static String newDataLocation(Table table) {
        return table.location() + "/data/" + name(UUID.randomUUID() + ".parquet");
    }
}
