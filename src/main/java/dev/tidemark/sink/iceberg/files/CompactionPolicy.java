package dev.tidemark.sink.iceberg.files;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;

/** Chooses the files to rewrite. A file is merged only with others of about its size, so a row is rewritten rarely. */
final class CompactionPolicy {
    private static final int SMALL_FILES_PER_PARTITION = 6;
    private static final int ALWAYS_MERGED = 3;
    private static final int ROWS_PER_DELETED_ROW = 10;

    private CompactionPolicy() {}

    static List<LiveFile> choose(List<LiveFile> files, long targetBytes, boolean withoutDeletes) {
        Set<LiveFile> chosen = new LinkedHashSet<>();
        Map<List<Object>, List<LiveFile>> small = new HashMap<>();
        for (LiveFile file : files) {
            DataFile data = file.data();
            if ((withoutDeletes && file.hasDeletes())
                    || file.deletedRows() * ROWS_PER_DELETED_ROW >= data.recordCount()) {
                chosen.add(file);
            }
            if (data.fileSizeInBytes() < targetBytes / 4 && data.recordCount() < ParquetAppender.MOST_ROWS / 4) {
                small.computeIfAbsent(partitionOf(data), any -> new ArrayList<>())
                        .add(file);
            }
        }
        small.values().stream()
                .filter(partition -> partition.size() >= SMALL_FILES_PER_PARTITION)
                .forEach(partition -> chosen.addAll(smallest(partition)));
        // In the order of their age, the rows of a load stay in the order of their keys.
        return chosen.stream()
                .sorted(Comparator.comparing(file -> file.data().dataSequenceNumber()))
                .toList();
    }

    private static List<LiveFile> smallest(List<LiveFile> files) {
        files.sort(Comparator.comparingLong(file -> file.data().recordCount()));
        long rows = 0;
        int count = 0;
        while (count < files.size()
                && (count < ALWAYS_MERGED || files.get(count).data().recordCount() <= rows)) {
            rows += files.get(count++).data().recordCount();
        }
        return files.subList(0, count);
    }

    private static List<Object> partitionOf(DataFile file) {
        List<Object> values = new ArrayList<>(List.of(file.specId()));
        for (int at = 0; at < file.partition().size(); at++) {
            values.add(file.partition().get(at, Object.class));
        }
        return values;
    }
}
