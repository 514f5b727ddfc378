package dev.tidemark.store.spill;

/** Size and checksum are those of the package's NDJSON. */
public record PackageInfo(int number, int rows, long bytes, String checksum) {}
