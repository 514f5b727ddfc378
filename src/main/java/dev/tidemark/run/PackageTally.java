package dev.tidemark.run;

/** What one package holds. */
record PackageTally(int rows, int deletes, long bytes) {}
