package dev.tidemark.source.odp;

import dev.tidemark.problem.ProblemCode;

/** What a record in SAP's queue says about its key. */
public enum RecordImage {
    /** SAP marks a new row with the change mode C. */
    CREATED,
    /** The records of a full read have no change mode. */
    PLAIN,
    UPDATED,
    /** The row as it was before an update. */
    BEFORE,
    DELETED;

    static RecordImage of(String changeMode, String counter) {
        return switch (changeMode.strip()) {
            case "" -> PLAIN;
            case "C" -> CREATED;
            case "U" -> counter.contains("-") ? BEFORE : UPDATED;
            case "D" -> DELETED;
            default ->
                throw ProblemCode.SOURCE_ERROR.because(
                        "SAP sent an " + EntitySet.CHANGE_MODE + " other than blank, C, U"
                                + " and D, and a guess could corrupt the reader's copy. Use the method COMPARE for this set.");
        };
    }

    public boolean isRow() {
        return this != BEFORE && this != DELETED;
    }
}
