package dev.tidemark.store.spill;

import dev.tidemark.rows.KeyRange;

/**
 * One key range of a run. It is planned before the first row, and any thread may read it.
 *
 * @param number counted from 1, in key order
 */
public record Split(int number, KeyRange keys) {}
