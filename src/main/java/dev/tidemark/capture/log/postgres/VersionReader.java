package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.ColumnVersion;
import dev.tidemark.capture.postgres.SilentChanges;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.rows.Change;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.rows.RowVersion;
import dev.tidemark.source.Filter;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.source.postgres.PostgresSql;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.JournalEntry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Delivers every version of a table's rows. The journal has them as PostgreSQL printed them, so they go back to the
 * source in batches: it judges the filters, computes generated columns, and sends the rows just as for a load.
 */
final class VersionReader {
    private static final int BATCH_BYTES = 1 << 20;

    private static final String FORMULAS = """
        SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
        WHERE adrelid = ?::bigint::oid AND attgenerated <> ''""";

    /** Each image is a JSON array: the time of its commit, and then the feed's values. */
    private static final String SELECT = """
        SELECT {delivered}, {wanted} IS TRUE, 'epoch'::timestamptz + (image ->> 0)::bigint * interval '1 microsecond'
        FROM jsonb_array_elements(current_setting('tidemark.versions')::jsonb) WITH ORDINALITY images(image, n),
            LATERAL (SELECT *{computed} FROM (SELECT {recorded}) recorded) t
        ORDER BY n""";

    /** @param number the entry's place in its transaction */
    private record Image(JournalEntry.Commit commit, JournalEntry.Kind kind, long number) {}

    private final LogContext context;
    private final PostgresSnapshot snapshot;
    private final Feed feed;
    private final RunWriter writer;
    private final List<String> delivered;
    private final int[] key;
    private final List<Image> batch = new ArrayList<>();
    private final JsonBuffer json = new JsonBuffer(1024);
    private final HeldRow replaced = new HeldRow();
    private @Nullable Image replacedImage;
    private @Nullable Image last;

    VersionReader(LogContext context, PostgresSnapshot snapshot, Feed feed, RunWriter writer) {
        this.context = context;
        this.snapshot = snapshot;
        this.feed = feed;
        this.writer = writer;
        delivered = context.subscription().columnsOf(snapshot);
        key = context.subscription().entity().key().stream()
                .mapToInt(delivered::indexOf)
                .toArray();
    }

    void read(PostgresLogPosition from, PostgresLogPosition to, long entries) {
        PublishedTable table = to.source().tables().get(0);
        requireUnwritten(table, table.newSince(from.source().tables().get(0)));
        String select = snapshot.call(connection -> select(connection, table));
        writer.begin(snapshot.alias("t").columns(delivered), entries);
        context.chunks().read(feed, from.horizon(), to.horizon(), entry -> {
            if (!from.snapshot().sees(entry.commit().transaction())) {
                add(entry);
            }
            if (json.size() >= BATCH_BYTES) {
                deliver(select);
            }
        });
        deliver(select);
    }

    /** What was written to a partition before it was published is not in the log. */
    private void requireUnwritten(PublishedTable table, List<Long> newMembers) {
        if (!newMembers.isEmpty()
                && snapshot.call(connection -> Statements.exists(
                        connection,
                        "SELECT FROM unnest(" + Statements.numbers(newMembers)
                                + "::oid[]) member WHERE pg_relation_size(member) > 0"))) {
            throw Reloads.because(
                    "A new partition or child of " + table.name() + " was written before it was published.");
        }
    }

    private String select(Connection connection, PublishedTable table) throws SQLException {
        FeedSpec spec = FeedSpec.of(feed);
        if (!spec.masks().equals(writer.masking().masks())) {
            throw Reloads.because("The entity's masks were changed, or a masked column was renamed.");
        }
        List<BaseColumn> columns = BaseColumn.of(connection, table.name());
        Map<String, String> recorded = new LinkedHashMap<>();
        for (FeedSpec.Recorded column : spec.columns()) {
            String text = "(image ->> " + (recorded.size() + 1) + ")";
            ColumnVersion now = table.columns().get(column.name());
            boolean present = now != null && now.type() == column.type();
            recorded.put(
                    column.name(),
                    !present
                            ? ""
                            : column.hashedAs() != null
                                    ? text
                                    : typed(text, BaseColumn.named(column.name(), columns, table.name())));
        }
        recorded.values().removeIf(String::isEmpty);
        spec.masks().forEach((name, mask) -> {
            if (mask == Mask.NULL) {
                recorded.put(name, "NULL::text");
            }
        });
        Map<String, String> computed = new LinkedHashMap<>();
        // A formula can be computed only if the feed has all the other columns.
        if (!table.unlogged().isEmpty()
                && spec.masks().isEmpty()
                && recorded.size() + table.unlogged().size() == columns.size()) {
            PostgresSql.list(
                            connection,
                            FORMULAS,
                            (row, number) -> Map.entry(row.getString(1), row.getString(2)),
                            table.oid())
                    .forEach(formula -> computed.put(
                            formula.getKey(),
                            typed(
                                    "(" + formula.getValue() + ")",
                                    BaseColumn.named(formula.getKey(), columns, table.name()))));
        }
        for (String name : Stream.concat(
                        delivered.stream(), new SilentChanges(context.subscription()).needed(table.name()).stream())
                .toList()) {
            if (!recorded.containsKey(name) && !computed.containsKey(name)) {
                throw Reloads.because(
                        "The column '" + name + "' is new or has another type, so the journal lacks its versions.");
            }
        }
        Alias t = snapshot.alias("t");
        List<Filter> deletion = context.subscription().entity().delta().deletion();
        return Statements.fill(
                SELECT,
                Map.of(
                        "delivered", t.list(delivered),
                        "wanted",
                                "(" + t.matches(context.subscription().filters())
                                        + (deletion.isEmpty() ? "" : " AND " + t.matches(deletion) + " IS NOT TRUE")
                                        + ")",
                        "recorded", Statements.join(recorded.entrySet(), ", ", VersionReader::named),
                        "computed", Statements.join(computed.entrySet(), "", value -> ", " + named(value))));
    }

    private static String typed(String value, BaseColumn column) {
        return value + "::" + column.type() + (column.collation() == null ? "" : " COLLATE " + column.collation());
    }

    private static String named(Map.Entry<String, String> value) {
        return value.getValue() + " AS " + PostgresSql.identifier(value.getKey());
    }

    private void add(JournalEntry entry) {
        last = new Image(
                entry.commit(),
                entry.kind(),
                last != null && last.commit().equals(entry.commit()) ? last.number() + 1 : 0);
        json.put(batch.isEmpty() ? '[' : ',');
        batch.add(last);
        json.put('[');
        json.putLong(entry.commit().micros());
        for (byte[] value : entry.values()) {
            json.put(',');
            if (value == null) {
                json.putNull();
            } else {
                json.putString(value, 0, value.length);
            }
        }
        json.put(']');
    }

    private void deliver(String select) {
        if (batch.isEmpty()) {
            return;
        }
        json.put(']');
        ChangedKeys.set(snapshot, "versions", json);
        List<Column> columns = new ArrayList<>();
        for (Column column : snapshot.alias("t").columns(delivered)) {
            columns.add(
                    writer.masking().covers(column.name())
                            ? Column.of(column.name(), ColumnType.TEXT, "text")
                            : column);
        }
        columns.add(Column.of("wanted", ColumnType.BOOLEAN, "boolean"));
        columns.add(Column.of("committed_at", ColumnType.TIMESTAMP_TZ, "timestamp with time zone"));
        try (RowCursor rows = snapshot.copy(select, columns)) {
            for (int i = 0; rows.next(); i++) {
                deliver(batch.get(i), rows, "true".equals(rows.text(delivered.size())));
            }
        }
        batch.clear();
    }

    /** A row that gets another key or leaves the filters is deleted, and one that enters them is inserted. */
    private void deliver(Image image, Row row, boolean wanted) {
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
                replaced.copy(row, delivered.size() + 2);
                replacedImage = image;
            }
            case DELETED -> write(Change.DELETE, image, row, row);
            case INSERTED, UPDATED -> write(Change.UPSERT, image, row, continues ? replaced : null);
        }
    }

    private void write(Change change, Image image, Row row, @Nullable Row before) {
        writer.write(change, new LoggedVersion(image, row, before), delivered.size() + 1);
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
