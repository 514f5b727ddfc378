package dev.tidemark.sink;

import dev.tidemark.capture.RunType;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseCatalog;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The last run that a table holds. It lies beside the table and commits with its rows, so it is right after any crash
 * and after a restore. Everything else that is known of a target is a copy.
 *
 * @param owner the installation, subscription and layout that the rows came from
 * @param run 0 before the first
 * @param runEndedAt tells that run from one of the same number, which a restored state database would give out
 * @param reread whether that run read rows again
 */
record Bookmark(
        String owner,
        long run,
        Instant runEndedAt,
        boolean reread,
        @Nullable Instant appliedAt,
        long runs,
        long rows,
        long deletes) {

    static Bookmark start(String owner) {
        return new Bookmark(owner, 0, Instant.EPOCH, false, null, 0, 0, 0);
    }

    static Optional<Bookmark> read(WarehouseSession session, TableName table) {
        if (!session.has(shelf(table))) {
            return Optional.empty();
        }
        return session.first(
                "SELECT * FROM " + shelf(table) + " WHERE table_name = ?",
                (row, n) -> new Bookmark(
                        row.getString("owner"),
                        row.getLong("run"),
                        Objects.requireNonNull(WarehouseSession.instant(row, "run_ended_at")),
                        row.getBoolean("reread"),
                        WarehouseSession.instant(row, "applied_at"),
                        row.getLong("runs"),
                        row.getLong("row_count"),
                        row.getLong("deletes")),
                table.name());
    }

    static void ensureShelf(WarehouseSession session, TableName table) {
        WarehouseCatalog.ensure(session, shelf(table), """
                table_name text PRIMARY KEY, owner text NOT NULL, run bigint NOT NULL, run_ended_at timestamptz NOT NULL,
                reread boolean NOT NULL, applied_at timestamptz, runs bigint NOT NULL, row_count bigint NOT NULL,
                deletes bigint NOT NULL
                """);
    }

    boolean isAt(RunView other) {
        return run == other.number() && runEndedAt.equals(other.endedAt());
    }

    Bookmark behind(RunView applied, Instant now) {
        return new Bookmark(
                owner,
                applied.number(),
                Objects.requireNonNull(applied.endedAt()),
                applied.type() == RunType.FULL || applied.type() == RunType.REPEAT,
                now,
                runs + 1,
                rows + applied.rows(),
                deletes + applied.deletes());
    }

    void write(WarehouseSession session, TableName table) {
        session.execute(
                "INSERT INTO " + shelf(table)
                        + " VALUES (?, ?, ?, ?, ?, ?::timestamptz, ?, ?, ?) ON CONFLICT (table_name) DO UPDATE SET "
                        + TargetSql.each(
                                List.of(
                                        "owner",
                                        "run",
                                        "run_ended_at",
                                        "reread",
                                        "applied_at",
                                        "runs",
                                        "row_count",
                                        "deletes"),
                                "%1$s = excluded.%1$s",
                                ", "),
                table.name(),
                owner,
                run,
                runEndedAt.atOffset(ZoneOffset.UTC),
                reread,
                appliedAt == null ? null : appliedAt.atOffset(ZoneOffset.UTC),
                runs,
                rows,
                deletes);
    }

    private static TableName shelf(TableName table) {
        return table.sibling(TargetSql.OWN_PREFIX + "applied");
    }
}
