package dev.tidemark.sink.postgres.masterdata;

import java.time.Instant;
import java.util.List;

/** One activation of modified master data. */
public record ChangeRun(
        long id,
        String connection,
        Instant activatedAt,
        List<String> characteristics,
        List<MasterDataChanges> changes) {}
