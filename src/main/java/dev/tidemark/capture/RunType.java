package dev.tidemark.capture;

public enum RunType {
    INIT,
    DELTA,
    REPEAT,
    FULL,
    RECONCILE
}
