package dev.tidemark.engine.run;

/** What one package holds. */
public record PackageTally(int rows, int deletes, long bytes) {}
