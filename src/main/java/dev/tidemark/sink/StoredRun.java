package dev.tidemark.sink;

import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Lines;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.store.spill.Spill;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One stored run on its way into a target, or several that are folded into one. Its rows can be read any number of
 * times, a frame at a time.
 */
public final class StoredRun {
    private final RunView first;
    private final RunView last;
    private final List<Part> parts;
    private final Spill spill;
    private final boolean followsReread;
    private final SupersededRows superseded;

    /** Reads one line of NDJSON. */
    public interface LineReader {
        /**
         * Returns where the next line starts. The array is used again for other runs, so copy what must last.
         *
         * @param packageNumber counts on through folded runs
         */
        int read(byte[] ndjson, int start, int packageNumber, int record) throws IOException;
    }

    /** A run's records, or some of them. */
    public interface Records {
        void forEach(Change change, LineReader reader) throws IOException;
    }

    /** @param number counts on through folded runs, as {@code within} does not */
    private record StoredPackage(long runId, int within, int number) {}

    /** What is needed of a run to read it. Thousands may be folded, so it lacks the schema. */
    record Part(long id, long number, int packages, long rows, long deletes) {
        static Part of(RunView run) {
            return new Part(run.id(), run.number(), run.packages(), run.rows(), run.deletes());
        }
    }

    /** @param previous the bookmark of the table that the run goes into */
    StoredRun(RunView run, Spill spill, Bookmark previous) {
        this(run, run, List.of(Part.of(run)), spill, previous.reread(), SupersededRows.NONE);
    }

    private StoredRun(
            RunView first,
            RunView last,
            List<Part> parts,
            Spill spill,
            boolean followsReread,
            SupersededRows superseded) {
        this.first = first;
        this.last = last;
        this.parts = parts;
        this.spill = spill;
        this.followsReread = followsReread;
        this.superseded = superseded;
    }

    /** This run and later ones of the same schema, as one run that has only the last change of each key. */
    StoredRun foldedWith(List<Part> later, RunView newest) {
        List<Part> all = Stream.concat(parts.stream(), later.stream()).toList();
        return new StoredRun(first, newest, all, spill, followsReread, superseded).withoutSuperseded();
    }

    /** The run with only the last change of each key, for a table that keeps no versions. */
    public StoredRun latest() {
        return repeatsKeys() && !isFolded() ? withoutSuperseded() : this;
    }

    public boolean isFolded() {
        return parts.size() > 1;
    }

    /** The run that a table holds once this is in. */
    RunView view() {
        return last;
    }

    public SubscriptionId subscription() {
        return last.subscription();
    }

    public long number() {
        return last.number();
    }

    public RowSchema schema() {
        return Objects.requireNonNull(last.schema());
    }

    public RunType type() {
        return first.type();
    }

    /** When the source was read, by the service's clock. */
    public Instant readAt() {
        return Objects.requireNonNullElse(last.startedAt(), last.createdAt());
    }

    public boolean replaces() {
        return first.replace();
    }

    /** Whether it may hold rows that earlier runs brought. */
    public boolean rereads() {
        return type() != RunType.DELTA && type() != RunType.RECONCILE;
    }

    /** Whether the run before it was a FULL or a REPEAT. */
    public boolean followsReread() {
        return followsReread;
    }

    /** All records as they are stored, the superseded ones too. */
    long records() {
        return parts.stream().mapToLong(Part::rows).sum();
    }

    long deleteRecords() {
        return parts.stream().mapToLong(Part::deletes).sum();
    }

    public long count(Change change) {
        if (superseded.isEmpty()) {
            return change == Change.DELETE ? deleteRecords() : records() - deleteRecords();
        }
        AtomicLong seen = new AtomicLong();
        visit(change, (number, record) -> seen.incrementAndGet());
        return seen.get();
    }

    /** The offset of the nth upsert or delete, counted from 1. */
    public String offsetOf(Change change, long nth) {
        AtomicLong seen = new AtomicLong();
        StringBuilder found = new StringBuilder();
        visit(change, (number, record) -> {
            if (seen.incrementAndGet() == nth) {
                found.append(offset(number, record));
            }
        });
        return found.toString();
    }

    /** Reads the run's upserts, or its deletes, in their order. */
    public void forEach(Change change, LineReader reader) throws IOException {
        read(0, parts.size(), only(change, reader));
    }

    /** Cuts the run into shares that can be read at the same time. Each share of a load is a range of keys, in their order. */
    public List<Records> shares(int count) {
        List<StoredPackage> all = packages(0, parts.size());
        if (rereads()) {
            List<StoredPackage> stored = List.copyOf(all);
            List<Integer> bySplit = spill.numbersBySplit(parts.get(0).id());
            // If a package is gone, reading them as they are says so.
            if (bySplit.size() == parts.get(0).packages()) {
                IntStream.range(0, bySplit.size()).forEach(at -> all.set(at, stored.get(bySplit.get(at) - 1)));
            }
        }
        return IntStream.range(0, count)
                .mapToObj(share -> all.subList(share * all.size() / count, (share + 1) * all.size() / count))
                .<Records>map(share -> (change, reader) -> read(share, only(change, reader)))
                .toList();
    }

    public String offset(int packageNumber, int record) {
        int part = 0;
        int within = packageNumber;
        while (within > parts.get(part).packages()) {
            within -= parts.get(part++).packages();
        }
        return parts.get(part).number() + ":" + within + ":" + record;
    }

    private boolean repeatsKeys() {
        return schema().hasVersions() && type() != RunType.INIT && type() != RunType.FULL;
    }

    private StoredRun withoutSuperseded() {
        int distinct = repeatsKeys() ? 0 : 1;
        try {
            SupersededRows found = SupersededRows.find(
                    schema(),
                    reader -> read(0, distinct, reader),
                    reader -> read(distinct, parts.size(), reader),
                    parts.stream().skip(distinct).mapToLong(Part::rows).sum());
            return new StoredRun(first, last, parts, spill, followsReread, found);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void visit(Change change, BiConsumer<Integer, Integer> place) {
        try {
            forEach(change, (ndjson, start, number, record) -> {
                place.accept(number, record);
                return Lines.skip(ndjson, start, 1);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private LineReader only(Change change, LineReader reader) {
        JsonBuffer operationField = new JsonBuffer(64);
        operationField.putString(schema().operationField());
        int codeAt = "{".length() + operationField.size() + ":\"".length();
        char code = change.code().charAt(0);
        return (ndjson, at, number, record) -> ndjson[at + codeAt] == code && !superseded.contains(number, record)
                ? reader.read(ndjson, at, number, record)
                : Lines.skip(ndjson, at, 1);
    }

    private List<StoredPackage> packages(int fromPart, int toPart) {
        List<StoredPackage> packages = new ArrayList<>();
        int counted = parts.stream().limit(fromPart).mapToInt(Part::packages).sum();
        for (Part part : parts.subList(fromPart, toPart)) {
            for (int within = 1; within <= part.packages(); within++) {
                packages.add(new StoredPackage(part.id(), within, ++counted));
            }
        }
        return packages;
    }

    private void read(int fromPart, int toPart, LineReader reader) throws IOException {
        read(packages(fromPart, toPart), reader);
    }

    private void read(List<StoredPackage> packages, LineReader reader) throws IOException {
        for (StoredPackage each : packages) {
            AtomicInteger earlierRecords = new AtomicInteger();
            spill.read(each.runId(), each.within(), frame -> {
                byte[] ndjson = frame.lines();
                int record = earlierRecords.getAndAdd(frame.rows());
                for (int at = 0; at < frame.bytes(); ) {
                    at = reader.read(ndjson, at, each.number(), ++record);
                }
            });
        }
    }
}
