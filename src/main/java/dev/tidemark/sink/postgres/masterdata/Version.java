package dev.tidemark.sink.postgres.masterdata;

import io.swagger.v3.oas.annotations.media.Schema;

@Schema(name = "MasterDataVersion")
public enum Version {
    ACTIVE("objvers = 'A'"),
    MOST_RECENT("changed <> 'D'");

    private final String condition;

    Version(String condition) {
        this.condition = condition;
    }

    /** An SQL condition on the rows of a versioned table. */
    String of(String alias) {
        return alias + "." + condition;
    }
}
