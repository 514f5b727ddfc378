package dev.tidemark.engine.run;

/** Published once a run's completion, failure or cancellation has committed, on the instance that ended it. */
public record RunEnded(RunView run) {}
