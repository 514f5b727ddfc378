package dev.tidemark.engine.execution;

import dev.tidemark.capture.TableScan;
import dev.tidemark.engine.run.RunStart;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.source.Selection;
import java.util.Objects;
import java.util.Optional;

/** All that decides the packages of an entity's scan. Loads with equal terms can share one. */
record ScanTerms(
        Object premises, Selection selection, RowSchema schema, Masking masking, int packageRows, long packageBytes) {

    /** A smaller load ends before waiting for others would pay. */
    private static final int FEWEST_ROWS = 100_000;

    /** Empty for a scan that cannot be shared. */
    static Optional<ScanTerms> of(RunContext context, RunStart start, TableScan scan) {
        return Optional.ofNullable(scan.premises())
                .filter(premises -> mayShare(start))
                .map(premises -> new ScanTerms(
                        premises,
                        scan.selection(),
                        start.schema(),
                        context.masking(),
                        context.packageRows(),
                        context.packageBytes()));
    }

    /** A rider must be able to go on if its leader stops. A load's change time is each run's own. */
    static boolean mayShare(RunStart start) {
        return start.resumable()
                && start.schema().changeTimeField() == null
                && Objects.requireNonNullElse(start.estimatedRows(), 0L) >= FEWEST_ROWS;
    }
}
