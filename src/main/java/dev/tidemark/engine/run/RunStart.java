package dev.tidemark.engine.run;

import dev.tidemark.capture.Plan;
import dev.tidemark.rows.RowSchema;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** All that is fixed before a run's first row. */
public record RunStart(
        Plan plan,
        RowSchema schema,
        boolean replaces,
        boolean resumable,
        @Nullable Long estimatedRows,
        Instant at) {}
