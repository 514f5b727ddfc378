package dev.tidemark.run;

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
