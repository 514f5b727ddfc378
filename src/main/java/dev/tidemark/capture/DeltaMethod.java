package dev.tidemark.capture;

public enum DeltaMethod {
    NUMERIC,
    CALDAY,
    TIMESTAMP,
    TRIGGER,
    COMPARE,
    ODP,
    NONE;

    public boolean isPointer() {
        return this == NUMERIC || this == CALDAY || this == TIMESTAMP;
    }
}
