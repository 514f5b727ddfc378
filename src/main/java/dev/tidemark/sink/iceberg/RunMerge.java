package dev.tidemark.sink.iceberg;

import dev.tidemark.capture.RunType;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.StoredRun;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.iceberg.files.DataFileWriter;
import dev.tidemark.sink.iceberg.files.LiveFile;
import dev.tidemark.sink.iceberg.files.SpareCores;
import dev.tidemark.sink.iceberg.files.TableEdit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;

/** Puts a run's rows into a table that holds them as they are, or as they came. */
record RunMerge(IcebergTarget target, StoredRun run, TableEdit edit) {
    private static final int FEWEST_ROWS_A_THREAD = 100_000;
    private static final int KEYS_AT_ONCE = 200_000;
    private static final long KEY_CHARACTERS_AT_ONCE = 8_000_000;

    /** The columns that a FULL run of only some columns says nothing about, and that keep their values. */
    static List<String> leftOut(IcebergTarget target, StoredRun run, Schema schema) {
        if (run.type() != RunType.FULL || run.replaces()) {
            return List.of();
        }
        List<String> delivered = Column.names(run.schema().columns());
        return Column.names(target.subscribed().schema().columns()).stream()
                .filter(name -> !delivered.contains(name))
                .map(target::columnFor)
                .filter(column -> RowIdentity.positionOf(schema, column) >= 0)
                .toList();
    }

    void execute() {
        boolean appends = target.mode() == TargetDefinition.Mode.APPEND;
        // A NEW_STATUS reread goes past the pointer, so the next delta brings some of its rows again.
        boolean repeats =
                run.rereads() || (run.followsReread() && !target.subscribed().additive());
        if (run.replaces() || edit.stored().isEmpty()) {
            edit.clear();
            addUpserts();
        } else if (appends && repeats) {
            appendWhatIsNew();
        } else if (appends) {
            addUpserts();
        } else if (leftOut(target, run, edit.schema()).isEmpty()) {
            deleteKeys();
            addUpserts();
        } else {
            overwriteSomeColumns();
        }
    }

    private RunRows rows() {
        return new RunRows(run, target, edit.schema());
    }

    /** A large run is written by several threads, each to files of its own. */
    private void addUpserts() {
        long upserts = run.count(Change.UPSERT);
        if (upserts == 0) {
            return;
        }
        try (SpareCores cores = new SpareCores(upserts / FEWEST_ROWS_A_THREAD - 1)) {
            cores.run(run.shares(cores.threads()).stream()
                    .<Runnable>map(share -> () -> edit.addApart(writer -> write(share, writer, cores)))
                    .toList());
        }
    }

    private void write(StoredRun.Records share, Consumer<StructLike> writer, SpareCores cores) {
        RowParser parser = new RowParser(run.schema(), target, edit.schema(), field -> !edit.isPartitionedBy(field));
        try {
            share.forEach(Change.UPSERT, (json, start, number, record) -> {
                cores.stopIfFailed();
                int next = parser.read(json, start);
                writer.accept(parser.row(json));
                return next;
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Holds only keys in memory, so that a large run reads each file's keys seldom. */
    private void deleteKeys() {
        Schema columns =
                RowIdentity.select(edit.schema(), target.columnsFor(run.schema().key()));
        RowIdentity key = RowIdentity.ofKey(columns, target, run.schema());
        List<RunRows.RunRow> batch = new ArrayList<>();
        AtomicLong characters = new AtomicLong();
        Runnable delete = () -> {
            Set<Object> keys = batch.stream().map(each -> key.of(each.row())).collect(Collectors.toSet());
            key.search(edit.stored(), batch, (file, row, position) -> {
                if (keys.contains(key.of(row))) {
                    file.delete(position);
                }
            });
            batch.clear();
            characters.set(0);
        };
        for (Change change : Change.values()) {
            new RunRows(run, target, columns).forEach(change, each -> {
                batch.add(each);
                if (batch.size() >= KEYS_AT_ONCE
                        || characters.addAndGet(DataFileWriter.sizeOf(each.row())) >= KEY_CHARACTERS_AT_ONCE) {
                    delete.run();
                }
            });
        }
        if (!batch.isEmpty()) {
            delete.run();
        }
    }

    private void overwriteSomeColumns() {
        RowIdentity key = RowIdentity.ofKey(edit.schema(), target, run.schema());
        RowIdentity kept = RowIdentity.of(edit.schema(), leftOut(target, run, edit.schema()));
        rows().inBatches(batch -> {
            Map<Object, StructLike> incoming =
                    batch.stream().collect(Collectors.toMap(each -> key.of(each.row()), RunRows.RunRow::row));
            key.search(edit.stored(), batch, (file, stored, position) -> {
                StructLike row = incoming.get(key.of(stored));
                if (row != null) {
                    kept.assign(row, stored);
                    file.delete(position);
                }
            });
            batch.stream().filter(each -> each.change() == Change.UPSERT).forEach(each -> edit.add(each.row()));
        });
    }

    /** Each stored row cancels one incoming row that equals it, so that equal rows of an entity without a key each count. */
    private void appendWhatIsNew() {
        RowSchema schema = run.schema();
        boolean byKey = target.subscribed().additive() && !schema.key().isEmpty();
        RowIdentity key = RowIdentity.ofKey(edit.schema(), target, schema);
        RowIdentity identity =
                byKey ? key : RowIdentity.of(edit.schema(), target.columnsFor(Column.names(schema.columns())));
        Map<LiveFile, BitSet> used = new HashMap<>();
        rows().inBatches(batch -> {
            Map<Object, List<StructLike>> incoming = new LinkedHashMap<>();
            batch.stream()
                    .filter(each -> each.change() == Change.UPSERT)
                    .forEach(each -> incoming.computeIfAbsent(identity.of(each.row()), any -> new ArrayList<>(1))
                            .add(each.row()));
            key.search(edit.stored(), batch, (file, stored, position) -> {
                BitSet taken = used.computeIfAbsent(file, any -> new BitSet());
                List<StructLike> equal = incoming.getOrDefault(identity.of(stored), List.of());
                if (!equal.isEmpty() && !taken.get(position)) {
                    equal.remove(equal.size() - 1);
                    taken.set(position);
                }
            });
            incoming.values().forEach(left -> left.forEach(edit::add));
        });
    }
}
