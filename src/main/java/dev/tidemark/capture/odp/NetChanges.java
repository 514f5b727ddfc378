package dev.tidemark.capture.odp;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.source.Filter;
import dev.tidemark.source.odp.EntitySet;
import dev.tidemark.source.odp.ExternalSort;
import dev.tidemark.source.odp.JsonRow;
import dev.tidemark.source.odp.LocalFilter;
import dev.tidemark.source.odp.OdpSettings;
import dev.tidemark.source.odp.RecordImage;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Collects the records of one read, and gives what they amount to: each key once, in its last state. */
final class NetChanges implements AutoCloseable {
    private static final List<RecordImage> IMAGES = List.of(RecordImage.values());

    /** A sorted record's body is the image, whether the row matches the filters, then the values. */
    private static final int HEADER_BYTES = 2;

    private final List<String> key;
    private final List<Column> delivered;
    private final boolean delta;
    private final Set<String> needed;
    private final int[] columnPositions;
    private final int[] keyPositions;
    private final int[] keyInDelivered;
    private final int[] allDelivered;
    private final Predicate<Row> keyMatches;
    private final Predicate<Row> matches;
    private final Predicate<Row> isDeleted;
    private final ExternalSort sort;
    private final JsonBuffer buffer = new JsonBuffer(1024);

    NetChanges(EntitySet set, CapturedSubscription subscription, CaptureRequest request, OdpSettings settings) {
        List<String> names = subscription.columnsOf(set.relation());
        List<Filter> filters = request.filtersWith(subscription);
        List<Filter> deletion = subscription.entity().delta().deletion();
        key = subscription.entity().key();
        delivered = names.stream().map(set.relation()::column).toList();
        delta = request.type() == RunType.DELTA;
        needed = Stream.concat(
                        names.stream(),
                        Stream.concat(filters.stream(), deletion.stream()).flatMap(Filter::fields))
                .collect(Collectors.toSet());
        columnPositions = set.positionsOf(names);
        keyPositions = set.positionsOf(key);
        keyInDelivered = key.stream().mapToInt(names::indexOf).toArray();
        allDelivered = IntStream.range(0, names.size()).toArray();
        keyMatches = LocalFilter.matching(
                set,
                filters.stream()
                        .filter(filter -> filter.fields().allMatch(key::contains))
                        .toList());
        matches = LocalFilter.matching(set, filters);
        isDeleted = deletion.isEmpty() ? row -> false : LocalFilter.matching(set, deletion);
        sort = new ExternalSort(settings.maxStageSize());
    }

    List<Column> delivered() {
        return delivered;
    }

    /** The columns to read from SAP. */
    Set<String> needed() {
        return needed;
    }

    /** Stands for a row's key where the key itself may not be stored. */
    long keyChecksum(JsonRow row) {
        CRC32C checksum = new CRC32C();
        checksum.update(ExternalSort.keyOf(row, keyPositions, buffer));
        return checksum.getValue();
    }

    void add(RecordImage sent, JsonRow row) {
        if (!keyMatches.test(row)) {
            return;
        }
        RecordImage image = sent.isRow() && isDeleted.test(row) ? RecordImage.DELETED : sent;
        boolean wanted = image.isRow() && matches.test(row);
        byte[] sortKey = ExternalSort.keyOf(row, keyPositions, buffer);
        buffer.truncate(0);
        buffer.put((char) IMAGES.indexOf(image));
        buffer.put((char) (wanted ? 1 : 0));
        row.pack(wanted ? columnPositions : keyPositions, buffer);
        sort.add(sortKey, buffer);
    }

    void writeTo(RunWriter writer) {
        JsonRow row = new JsonRow(delivered.size());
        Iterator<ExternalSort.Entry> records = sort.sorted();
        ExternalSort.Entry record = records.hasNext() ? records.next() : null;

        while (record != null) {
            writer.cancellation().check();
            History history = new History(record);
            byte[] sortKey = record.key();
            do {
                history.add(record.body());
                record = records.hasNext() ? records.next() : null;
            } while (record != null && Arrays.equals(record.key(), sortKey));
            history.writeTo(writer, row);
        }
    }

    @Override
    public void close() {
        sort.close();
    }

    private static RecordImage imageOf(byte[] body) {
        return IMAGES.get(body[0]);
    }

    private static boolean isWanted(byte[] body) {
        return body[1] == 1;
    }

    private static boolean isCreation(byte[] body) {
        return imageOf(body) == RecordImage.CREATED || imageOf(body) == RecordImage.PLAIN;
    }

    /** The records of one key. */
    private final class History {
        private byte @Nullable [] last;
        private boolean endsWithBeforeImage;
        private int unmatchedBeforeImages;
        private boolean readerMayHaveIt;

        History(ExternalSort.Entry first) {
            readerMayHaveIt = delta && imageOf(first.body()) != RecordImage.CREATED;
        }

        void add(byte[] body) {
            endsWithBeforeImage = imageOf(body) == RecordImage.BEFORE;
            if (endsWithBeforeImage) {
                unmatchedBeforeImages++;
                return;
            }
            if (imageOf(body) == RecordImage.UPDATED) {
                unmatchedBeforeImages--;
            }
            if (!delta && last != null && isCreation(last) && isCreation(body) && !Arrays.equals(last, body)) {
                throw ProblemCode.INVALID_KEY.because("Two different rows have the same key " + key
                        + ". Give the entity a \"key\" with all the columns that identify a row.");
            }
            // After a failure SAP may send a creation again that the reader has had.
            readerMayHaveIt |= delta && isWanted(body);
            last = body;
        }

        /** A row that has left the filters is a delete. */
        void writeTo(RunWriter writer, JsonRow row) {
            if (delta && endsWithBeforeImage && unmatchedBeforeImages > 0) {
                throw ProblemCode.NEEDS_REINIT.because("SAP sent a before-image (U with a negative count) and nothing"
                        + " after it, so it is unknown whether that row still exists.");
            }
            if (last != null && isWanted(last)) {
                row.unpack(allDelivered, last, HEADER_BYTES);
                writer.write(Change.UPSERT, row, RunWriter.NO_CHANGE_TIME);
            } else if (last != null && (readerMayHaveIt || imageOf(last) == RecordImage.DELETED)) {
                row.unpack(keyInDelivered, last, HEADER_BYTES);
                writer.write(Change.DELETE, row, RunWriter.NO_CHANGE_TIME);
            }
        }
    }
}
