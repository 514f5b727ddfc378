package dev.tidemark.engine.execution;

import dev.tidemark.store.spill.Spill;
import dev.tidemark.store.spill.Splits;
import java.time.Clock;
import java.util.concurrent.Executor;

/**
 * What all attempts share.
 *
 * @param threads for storing packages and reading splits; it never queues
 * @param readers how many connections may read one run
 */
record RunTools(RunTransactions transactions, Spill spill, Splits splits, Executor threads, int readers, Clock clock) {}
