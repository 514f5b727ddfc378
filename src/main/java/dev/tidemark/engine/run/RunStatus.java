package dev.tidemark.engine.run;

public enum RunStatus {
    PREPARING,
    RUNNING,
    COMPLETE,
    FAILED,
    CANCELLED;

    public boolean isLive() {
        return this == PREPARING || this == RUNNING;
    }
}
