package dev.tidemark.capture.compare;

import dev.tidemark.capture.compare.postgres.TableEra;
import java.time.Instant;

/**
 * A promise about a ledger: it has the right hash for each row that the source has not written since this moment,
 * unless the row's key is in the tree {@link PageStore.Tree#UNCHECKED}.
 *
 * @param definition a keyed digest of all that selects and hashes the rows
 * @param readAllAt when all rows were last read
 */
record Baseline(String definition, TableEra moment, Instant readAllAt) {}
