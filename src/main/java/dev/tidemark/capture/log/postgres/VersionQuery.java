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
    private final Map<String, String> recorded = new LinkedHashMap<>();
    private final Map<String, String> computed = new LinkedHashMap<>();

    /** Asks for a load if the feed's columns are no longer the table's. */
    VersionQuery(
            Connection connection, CapturedSubscription subscription, Alias alias, FeedSpec spec, PublishedTable table)
            throws SQLException {
        this.subscription = subscription;
        this.alias = alias;
        if (!spec.masks().equals(subscription.masks())) {
            throw Reloads.because("The entity's masks were changed, or a masked column was renamed.");
        }
        List<BaseColumn> columns = BaseColumn.of(connection, table.name());
        for (FeedSpec.Recorded column : spec.columns()) {
            ColumnVersion now = table.columns().get(column.name());
            if (now == null || now.type() != column.type()) {
                throw Reloads.because("The column '" + column.name() + "' was dropped, renamed or given another type.");
            }
            String text = "(images.image ->> " + (recorded.size() + 1) + ")";
            recorded.put(
                    column.name(),
                    column.hashedAs() != null
                            ? text
                            : typed(text, BaseColumn.named(column.name(), columns, table.name())));
        }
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
        spec.masks().forEach((name, mask) -> {
            if (mask == Mask.NULL) {
                recorded.put(name, "NULL::text");
            }
        });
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

    private static String typed(String value, BaseColumn column) {
        return value + "::" + column.type() + (column.collation() == null ? "" : " COLLATE " + column.collation());
    }

    private static String named(Map.Entry<String, String> value) {
        return value.getValue() + " AS " + PostgresSql.identifier(value.getKey());
    }
}
