package dev.tidemark.store.spill;

/** Published when a package is missing or fails its checksum. Its run may simply have been deleted. */
public record PackageDamaged(long runId, int number) {}
