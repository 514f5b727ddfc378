package dev.tidemark.sink.postgres;

import dev.tidemark.input.Json;
import dev.tidemark.sink.Bookmark;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** One table's row in {@code tidemark_applied}, which has the bookmarks of a schema. */
public final class BookmarkTable {
    private static final String NAME = TargetSql.OWN_PREFIX + "applied";
    private static final List<String> VALUES =
            List.of("owner", "run", "run_ended_at", "reread", "applied_at", "runs", "row_count", "deletes", "details");

    private final WarehouseSession session;
    private final TableName table;
    private final TableName bookmarks;

    BookmarkTable(WarehouseSession session, TableWriter writer) {
        this.session = session;
        this.table = writer.table();
        this.bookmarks = table.sibling(NAME);
    }

    /** Drops a table of Tidemark's own together with its bookmark. */
    public static void dropWithTable(WarehouseSession session, TableName table) {
        session.execute("DROP TABLE IF EXISTS " + table);
        if (session.has(table.sibling(NAME))) {
            session.execute("DELETE FROM " + table.sibling(NAME) + " WHERE table_name = ?", table.name());
        }
    }

    /** The first release had no details. Call this before the first read, whose lock could deadlock with the change. */
    void upgrade() {
        if (session.exists("""
                SELECT FROM to_regclass(?) bookmarks WHERE bookmarks IS NOT NULL
                  AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = bookmarks AND attname = 'details')
                """, bookmarks.toString())) {
            session.execute("ALTER TABLE " + bookmarks + " ADD COLUMN IF NOT EXISTS details json");
        }
    }

    Optional<Bookmark> read() {
        if (!session.has(bookmarks)) {
            return Optional.empty();
        }
        return session.first(
                "SELECT * FROM " + bookmarks + " WHERE table_name = ?", (row, n) -> bookmark(row), table.name());
    }

    /** Has only the owner, so it needs no {@link #upgrade}. */
    Optional<Bookmark> readOwner() {
        return session.has(bookmarks)
                ? session.first(
                        "SELECT owner FROM " + bookmarks + " WHERE table_name = ?",
                        (row, n) -> Bookmark.start(row.getString(1)),
                        table.name())
                : Optional.empty();
    }

    void write(Bookmark bookmark) {
        WarehouseCatalog.ensure(session, bookmarks, """
                table_name text PRIMARY KEY, owner text NOT NULL, run bigint NOT NULL, run_ended_at timestamptz NOT NULL,
                reread boolean NOT NULL, applied_at timestamptz, runs bigint NOT NULL, row_count bigint NOT NULL,
                deletes bigint NOT NULL, details json
                """);
        Instant appliedAt = bookmark.appliedAt();
        session.execute(
                "INSERT INTO " + bookmarks + " VALUES (?, ?, ?, ?, ?, ?::timestamptz, ?, ?, ?, ?::json)"
                        + " ON CONFLICT (table_name) DO UPDATE SET " + TargetSql.takeExcluded(VALUES),
                table.name(),
                bookmark.owner(),
                bookmark.run(),
                bookmark.runEndedAt().atOffset(ZoneOffset.UTC),
                bookmark.reread(),
                appliedAt == null ? null : appliedAt.atOffset(ZoneOffset.UTC),
                bookmark.runs(),
                bookmark.rows(),
                bookmark.deletes(),
                Json.write(bookmark.details()));
    }

    private static Bookmark bookmark(ResultSet row) throws SQLException {
        String details = row.getString("details");
        return new Bookmark(
                row.getString("owner"),
                row.getLong("run"),
                Objects.requireNonNull(WarehouseSession.instant(row, "run_ended_at")),
                row.getBoolean("reread"),
                WarehouseSession.instant(row, "applied_at"),
                row.getLong("runs"),
                row.getLong("row_count"),
                row.getLong("deletes"),
                details == null ? Bookmark.Details.NONE : Json.read(details, Bookmark.Details.class));
    }
}
