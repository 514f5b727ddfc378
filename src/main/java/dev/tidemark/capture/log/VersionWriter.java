package dev.tidemark.capture.log;

import dev.tidemark.capture.RowSink;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowVersion;
import dev.tidemark.store.journal.JournalEntry;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes a run's versions of the journal's images, in which an update is the old row and then the new one. */
public final class VersionWriter {
    /** @param number the entry's place in its transaction */
    public record Image(JournalEntry.Commit commit, JournalEntry.Kind kind, long number) {}

    private final RowSink writer;
    private final int[] key;
    private final int committedAt;
    private final HeldRow replaced = new HeldRow();
    private @Nullable Image replacedImage;
    private @Nullable Image last;

    /** @param committedAt where each row has the time of its commit, behind the delivered columns */
    public VersionWriter(RowSink writer, List<String> delivered, List<String> key, int committedAt) {
        this.writer = writer;
        this.key = key.stream().mapToInt(delivered::indexOf).toArray();
        this.committedAt = committedAt;
    }

    /** Numbers the entries, which come in the journal's order. */
    public Image next(JournalEntry entry) {
        last = new Image(
                entry.commit(),
                entry.kind(),
                last != null && last.commit().equals(entry.commit()) ? last.number() + 1 : 0);
        return last;
    }

    /** A row that gets another key or leaves the filters is deleted, and one that enters them is inserted. */
    public void write(Image image, Row row, boolean wanted) {
        Image before = replacedImage;
        replacedImage = null;
        boolean continues = before != null
                && wanted
                && Arrays.stream(key).allMatch(column -> Objects.equals(row.text(column), replaced.text(column)));
        if (before != null && !continues) {
            write(Change.DELETE, before, replaced, replaced);
        }
        if (!wanted) {
            return;
        }
        switch (image.kind()) {
            case REPLACED -> {
                replaced.copy(row, committedAt + 1);
                replacedImage = image;
            }
            case DELETED -> write(Change.DELETE, image, row, row);
            case INSERTED, UPDATED -> write(Change.UPSERT, image, row, continues ? replaced : null);
        }
    }

    private void write(Change change, Image image, Row row, @Nullable Row before) {
        writer.write(change, new LoggedVersion(image, row, before), committedAt);
    }

    private record LoggedVersion(
            Image image, Row row, @Nullable Row before) implements RowVersion {
        private static final HexFormat HEX = HexFormat.of().withUpperCase();

        @Override
        public String transaction() {
            return Long.toString(image.commit().transaction());
        }

        @Override
        public String position() {
            return HEX.toHexDigits(image.commit().position()) + "-" + HEX.toHexDigits(image.number(), 10);
        }

        @Override
        public boolean isNull(int column) {
            return row.isNull(column);
        }

        @Override
        public void writeJson(int column, JsonBuffer out) {
            row.writeJson(column, out);
        }
    }
}
