package dev.tidemark.capture.compare;

import dev.tidemark.capture.RowSink;
import dev.tidemark.capture.TableScan;
import dev.tidemark.capture.compare.postgres.AgedTable;
import dev.tidemark.capture.compare.postgres.TableEra;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Relation;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Stands in for a comparison's scan where the ledger has a {@link Baseline}, and reads only the rows that it does not
 * vouch for. Where it returns false it has read nothing, and the caller must read all rows.
 */
final class Shortcut {
    /** Looking a row up costs about as much as comparing this many in order. */
    private static final int COST_OF_A_LOOKUP = 4;

    private final Ledger ledger;
    private final Lookup lookup;
    private final Baselines baselines;

    Shortcut(Ledger ledger, Lookup lookup, Baselines baselines) {
        this.ledger = ledger;
        this.lookup = lookup;
        this.baselines = baselines;
    }

    /** @param lost are read too, although they have not been written */
    boolean read(TableScan scan, RowSink sink, Twins lost) {
        Optional<Reading> reading = begin(scan, sink);
        reading.ifPresent(it -> it.read(lost));
        return reading.isPresent();
    }

    /** Also marks the other rows as seen, so that the entries left unseen are deletes, as after reading all. */
    boolean readAndCount(TableScan scan, RowSink sink) {
        Optional<Reading> reading = begin(scan, sink);
        reading.ifPresent(it -> {
            it.read(new Twins());
            if (!new Headcount(it.table, lookup, it.bareKeys, it.added).take()) {
                baselines.refute();
            }
        });
        return reading.isPresent();
    }

    void defer(byte[] key) {
        baselines.defer(key);
    }

    private Optional<Reading> begin(TableScan scan, RowSink sink) {
        long rows = lookup.size();
        Optional<AgedTable> table =
                baselines.take(scan.snapshot(), ledger.shapeIn(scan.snapshot().relation()), rows);
        Baseline last = ledger.header().baseline();
        if (table.isEmpty() || last == null) {
            return Optional.empty();
        }
        Lookup unchecked = ledger.unchecked();
        return unchecked.size() * COST_OF_A_LOOKUP < rows && baselines.restOn(last)
                ? Optional.of(new Reading(table.get(), last.moment(), unchecked, scan, sink))
                : Optional.empty();
    }

    private final class Reading {
        private final AgedTable table;
        private final TableEra since;
        private final Lookup unchecked;
        private final TableScan scan;
        private final RowSink sink;
        private final RowKeys bareKeys;
        private final FewKeys added = new FewKeys();

        Reading(AgedTable table, TableEra since, Lookup unchecked, TableScan scan, RowSink sink) {
            this.table = table;
            this.since = since;
            this.unchecked = unchecked;
            this.scan = scan;
            this.sink = sink;
            Relation relation = scan.snapshot().relation();
            bareKeys = ledger.keysIn(ledger.key().stream().map(relation::column).toList());
        }

        void read(Twins lost) {
            pass(table.writtenSince(since, scan.selection()), key -> true);
            // The source may take 1.0 for 1.00, and give one row to two batches.
            KeyBatches batches = new KeyBatches(
                    bareKeys,
                    (batch, values) -> pass(table.unwrittenSince(since, scan.selection(), values), batch::contains));
            unchecked.forEachUnseen(batches::add);
            byte[] lower = new byte[0];
            for (Entry leaf : lookup.leaves()) {
                if (lost.mayLieBetween(lower, leaf.key())) {
                    lookup.leafAt(lower).stream()
                            .filter(entry -> lost.contains(entry.key()) && unchecked.peek(entry.key()) == null)
                            .forEach(batches::add);
                }
                lower = leaf.key();
            }
            batches.flush();
        }

        private void pass(RowCursor opened, Predicate<byte[]> wanted) {
            try (RowCursor rows = opened) {
                RowKeys keys = ledger.keysIn(rows.columns());
                scan.copy().accept(new Sifted(rows, () -> admits(rows, keys.of(rows), wanted)), sink);
            }
        }

        private boolean admits(Row row, byte[] key, Predicate<byte[]> wanted) {
            if (!wanted.test(key)) {
                return false;
            }
            int firstFlag = scan.selection().columns().size();
            if (lookup.peek(key) == null && !(table.flagsDeletes() && "true".equals(row.text(firstFlag)))) {
                added.add(key);
            }
            return true;
        }
    }

    /** The rows of a cursor at which a test holds. */
    private record Sifted(RowCursor rows, BooleanSupplier passes) implements RowCursor {
        @Override
        public List<Column> columns() {
            return rows.columns();
        }

        @Override
        public boolean next() {
            while (rows.next()) {
                if (passes.getAsBoolean()) {
                    return true;
                }
            }
            return false;
        }

        @Override
        public boolean isNull(int column) {
            return rows.isNull(column);
        }

        @Override
        public void writeJson(int column, JsonBuffer out) {
            rows.writeJson(column, out);
        }

        @Override
        public void close() {
            rows.close();
        }
    }
}
