package dev.tidemark.definition.subscription;

public enum InitMode {
    WITH_DATA,
    WITHOUT_DATA,
    FILTERED,
    FULL_EACH_RUN
}
