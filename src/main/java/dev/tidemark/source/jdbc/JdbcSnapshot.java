package dev.tidemark.source.jdbc;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One origin in a session's transaction. This writes the SELECT, and a vendor's subclass fetches its rows. */
public abstract class JdbcSnapshot implements Snapshot {
    protected final JdbcSession session;
    private final Relation relation;

    /**
     * @param values the select list, with the types of {@code columns}
     * @param rest the statement from FROM on
     * @param limit the most rows, which {@code rest} may say too; null for all
     */
    public record Select(
            List<String> values,
            String rest,
            List<Column> columns,
            @Nullable Integer limit) {
        public boolean few() {
            return limit != null;
        }
    }

    protected JdbcSnapshot(JdbcSession session, Relation relation) {
        this.session = session;
        this.relation = relation;
        session.attach(this);
    }

    /** The origin as a FROM item without its alias. A function that takes filters gets these; apply them too. */
    public abstract String from(List<Filter> filters);

    protected abstract RowCursor fetch(Select select);

    /** For a new definition: fails if reading would. */
    protected void tryOut() {}

    @Override
    public Relation relation() {
        return relation;
    }

    public Alias alias(String name) {
        return new Alias(name, relation, session.syntax());
    }

    /** For other statements in this transaction, while no cursor is open. The snapshot closes it. */
    public Connection connection() {
        return session.connection();
    }

    /** Runs {@code work} on {@link #connection()}, and translates its failure. */
    public <T> T call(JdbcSource.Work<T> work) {
        return session.call(work);
    }

    /** The rows that match, from FROM on, under the alias t. */
    public String fromWhere(List<Filter> filters) {
        return "FROM " + from(filters) + " t WHERE " + alias("t").matches(filters);
    }

    @Override
    public RowCursor read(Selection selection) {
        return read(selection, null);
    }

    /** @param condition what the rows must also match, as SQL on the alias t */
    public RowCursor read(Selection selection, @Nullable String condition) {
        Alias t = alias("t");
        List<Column> columns = new ArrayList<>(t.columns(selection.columns()));
        List<String> values =
                new ArrayList<>(selection.columns().stream().map(t::ref).toList());
        for (Filter flag : selection.flags()) {
            values.add(t.syntax().flag(t.matches(List.of(flag))));
            columns.add(Column.of("flag" + values.size(), ColumnType.BOOLEAN, "boolean"));
        }
        Integer limit = selection.limit();
        String rest = fromWhere(selection.filters()) + " AND " + t.within(selection.key(), selection.range())
                + (condition == null ? "" : " AND " + condition)
                + (selection.key().isEmpty() ? "" : " ORDER BY " + String.join(", ", t.order(selection.key())))
                + (limit == null ? "" : " " + t.syntax().limit(limit));
        return session.replaceCursor(() -> fetch(new Select(values, rest, columns, limit)));
    }

    /** Streams any SELECT, given as for a {@link Select}. */
    public RowCursor stream(List<String> values, String rest, List<Column> columns) {
        return session.replaceCursor(() -> fetch(new Select(values, rest, columns, null)));
    }

    @Override
    public void close() {
        session.detach(this);
    }
}
