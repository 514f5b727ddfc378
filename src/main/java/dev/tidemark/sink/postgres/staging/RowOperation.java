package dev.tidemark.sink.postgres.staging;

import dev.tidemark.sink.postgres.TargetSql;

/** The operations of {@code process_row}, and the only place that says which rows each looks for. */
public enum RowOperation {
    A(Staged.PRESENT, Status.ANY, Time.WINDOW),
    D(Staged.DELETED, Status.LOADED, Time.WINDOW),
    I(Staged.PRESENT, Status.NEW, Time.WINDOW),
    J(Staged.PRESENT, Status.NEW, Time.AFTER_PREV),
    L(Staged.ANY, Status.ANY, Time.WINDOW),
    N(Staged.PRESENT, Status.NEW, Time.ANY),
    U(Staged.PRESENT, Status.LOADED, Time.WINDOW),
    V(Staged.PRESENT, Status.LOADED, Time.AFTER_PREV);

    private enum Staged {
        PRESENT,
        DELETED,
        ANY
    }

    private enum Status {
        NEW,
        LOADED,
        ANY
    }

    private enum Time {
        WINDOW,
        AFTER_PREV,
        ANY
    }

    private final Staged staged;
    private final Status status;
    private final Time time;

    RowOperation(Staged staged, Status status, Time time) {
        this.staged = staged;
        this.status = status;
        this.time = time;
    }

    /** An SQL condition on the three control columns. */
    String condition(StagingParameters window) {
        String change = switch (staged) {
            case PRESENT -> "ibmsnap_operation IN ('I', 'U')";
            case DELETED -> "ibmsnap_operation = 'D'";
            case ANY -> "true";
        };
        String loaded = switch (status) {
            case NEW -> "load_status = -1";
            case LOADED -> "load_status > -1 AND load_status < " + window.extractionCount();
            case ANY -> "true";
        };
        String afterPrev = "ibmsnap_logmarker > " + TargetSql.literal(window.timeCutOffPrev());
        String when = switch (time) {
            case WINDOW -> afterPrev + " AND ibmsnap_logmarker <= " + TargetSql.literal(window.timeCutOff());
            case AFTER_PREV -> afterPrev;
            case ANY -> "true";
        };
        return String.join(" AND ", change, loaded, when);
    }
}
