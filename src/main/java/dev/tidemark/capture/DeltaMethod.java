package dev.tidemark.capture;

public enum DeltaMethod {
    NUMERIC,
    CALDAY,
    TIMESTAMP,
    TRIGGER,
    LOG,
    COMPARE,
    ODP,
    NONE;

    boolean watchesTables() {
        return this == TRIGGER || this == LOG;
    }

    public boolean isPointer() {
        return this == NUMERIC || this == CALDAY || this == TIMESTAMP;
    }
}
