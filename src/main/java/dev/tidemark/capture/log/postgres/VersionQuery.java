package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.log.postgres.server.PublishedTable;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.ColumnVersion;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.Mask;
import dev.tidemark.source.Filter;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The query that makes rows of the journal's images. Those are as PostgreSQL printed them, so the source judges the
 * filters, computes generated columns, and sends the rows just as for a load.
 */
final class VersionQuery {
    /** The setting that holds a batch: a JSON array of images, each the time of its commit and then the feed's values. */
    static final String BATCH = "versions";

    private static final String FORMULAS = """
            SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
            WHERE adrelid = ?::bigint::oid AND attgenerated <> ''""";

    private static final String SELECT = """
            SELECT {delivered}, ({wanted}) IS TRUE, 'epoch'::timestamptz + (images.image ->> 0)::bigint * interval '1 microsecond'
            FROM jsonb_array_elements(current_setting('tidemark.{batch}')::jsonb) WITH ORDINALITY images(image, n),
                LATERAL (SELECT *{computed} FROM (SELECT {recorded}) recorded) t
            ORDER BY images.n""";

    private final CapturedSubscription subscription;
    private final Alias alias;
    private final Map<String, Column> former = new LinkedHashMap<>();
    private final Map<String, String> recorded = new LinkedHashMap<>();
    private final Map<String, String> computed = new LinkedHashMap<>();

    /**
     * A column that has been dropped, renamed or retyped is read as it was at the load.
     *
     * @param altered whether DDL may have changed what a column or its formula means
     */
    VersionQuery(
            Connection connection,
            CapturedSubscription subscription,
            Alias present,
            FeedSpec spec,
            PublishedTable table,
            boolean altered)
            throws SQLException {
        this.subscription = subscription;
        if (!spec.masks().equals(subscription.masks())) {
            throw Reloads.because("The entity's masks were changed, or a masked column was renamed.");
        }
        List<BaseColumn> columns = BaseColumn.of(connection, table.name());
        alias = present.derived(present.name(), readable(spec, present, table));
        for (FeedSpec.Recorded column : spec.columns()) {
            String text = "(images.image ->> " + (recorded.size() + 1) + ")";
            Column was = former.get(column.name());
            if (column.hashedAs() != null) {
                recorded.put(column.name(), text);
            } else if (was != null) {
                recorded.put(column.name(), typed(text, was.sourceType(), column.collation()));
            } else {
                recorded.put(column.name(), typed(text, BaseColumn.named(column.name(), columns, table.name())));
            }
        }
        // A formula can be computed only if the feed has all the other columns, as they are now.
        if (!table.unlogged().isEmpty()
                && spec.masks().isEmpty()
                && !altered
                && former.isEmpty()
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
        spec.masks().forEach((name, mask) -> {
            if (mask == Mask.NULL) {
                recorded.put(name, "NULL::text");
            }
        });
    }

    /** The load's columns that the subscription selects. */
    List<Column> selected() {
        return alias.columns(subscription.columnsOf(alias.relation()));
    }

    /** A column that the rows have or are judged by, and that is no longer what it was at the load. */
    Optional<String> formerColumn() {
        List<String> selected = Column.names(selected());
        return former.keySet().stream()
                .filter(name -> recorded.containsKey(name) || selected.contains(name))
                .findFirst();
    }

    boolean has(String column) {
        return recorded.containsKey(column) || computed.containsKey(column);
    }

    /** Behind the delivered columns come whether the subscription wants the row, and the time of its commit. */
    String select(List<String> delivered) {
        List<Filter> deletion = subscription.entity().delta().deletion();
        return Statements.fill(
                SELECT,
                Map.of(
                        "batch",
                        BATCH,
                        "delivered",
                        alias.list(delivered),
                        "wanted",
                        alias.matches(subscription.filters())
                                + (deletion.isEmpty() ? "" : " AND " + alias.matches(deletion) + " IS NOT TRUE"),
                        "recorded",
                        Statements.join(recorded.entrySet(), ", ", VersionQuery::named),
                        "computed",
                        Statements.join(computed.entrySet(), "", value -> ", " + named(value))));
    }

    List<Column> columns(List<String> delivered) {
        List<Column> columns = new ArrayList<>();
        for (Column column : alias.columns(delivered)) {
            columns.add(
                    subscription.masks().containsKey(column.name())
                            ? Column.of(column.name(), ColumnType.TEXT, "text")
                            : column);
        }
        columns.add(Column.of("wanted", ColumnType.BOOLEAN, "boolean"));
        columns.add(Column.of("committed_at", ColumnType.TIMESTAMP_TZ, "timestamp with time zone"));
        return columns;
    }

    /** The load's columns, but for those that the role may no longer read. Notes those that have changed. */
    private List<Column> readable(FeedSpec spec, Alias present, PublishedTable table) {
        List<String> visible = Column.names(present.relation().columns());
        List<Column> readable = new ArrayList<>();
        for (Column was : spec.schema()) {
            String name = was.name();
            ColumnVersion version = table.columns().get(name);
            Column now = visible.contains(name) ? present.column(name) : null;
            if (version == null
                    || (now != null && !now.sourceType().equals(was.sourceType()))
                    || spec.columns().stream()
                            .anyMatch(its -> its.name().equals(name) && its.type() != version.type())) {
                former.put(name, was);
            }
            if (version == null || now != null) {
                readable.add(former.getOrDefault(name, now));
            }
        }
        return readable;
    }

    private static String typed(String value, BaseColumn column) {
        return typed(value, column.type(), column.collation());
    }

    private static String typed(String value, String type, @Nullable String collation) {
        return value + "::" + type + (collation == null ? "" : " COLLATE " + collation);
    }

    private static String named(Map.Entry<String, String> value) {
        return value.getValue() + " AS " + PostgresSql.identifier(value.getKey());
    }
}
