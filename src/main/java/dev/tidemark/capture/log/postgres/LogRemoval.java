package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.log.postgres.server.PublicationDdl;
import dev.tidemark.capture.log.postgres.server.ReplicationSlot;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.postgres.TableOids;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.postgres.PostgresSource;
import dev.tidemark.store.journal.JournalHolds;
import dev.tidemark.store.journal.Journals;
import java.sql.Connection;
import java.sql.SQLException;

/** Takes out of a source what no subscription needs, and with the last one the slot and the publication. */
record LogRemoval(PostgresSource source, PublicationDdl publication, Journals journals, JournalHolds holds) {
    private static final String REMOVE = """
        -- Takes the tables of the entity %s out of Tidemark's publication, and drops that with its last table.
        -- Drop its subscriptions first, and then ask for this script: tables that a subscription needs stay.
        """;

    /** Repeatable. A table that is in use fails it, but only after the slot has gone. */
    void removeUnheld() {
        source.call(connection -> {
            try {
                removeUnheld(connection);
                return true;
            } catch (SQLException e) {
                if (Statements.isLockTimeout(e) || "55006".equals(e.getSQLState())) {
                    throw ProblemCode.SOURCE_UNAVAILABLE.because(
                            "Waiting to remove the slot or to restore a table's replica identity, since another session is using it.");
                }
                throw e;
            }
        });
    }

    String script(CapturedEntity entity) {
        String own = Statements.join(WatchedTables.of(entity).tables(), " || ", TableOids::members);
        return REMOVE.formatted(entity.name())
                + publication.transaction(publication.unpublish("c.oid = ANY (" + own + ") AND " + unheld()))
                + publication.transaction(publication.restore() + publication.dropIfEmpty());
    }

    /** Removes another installation's slot, which can no longer serve it, with its publication. */
    void removeAbandoned(Connection connection) throws SQLException {
        new ReplicationSlot(publication.name()).drop(connection);
        if (installs()) {
            publication.run(connection, publication.unpublish("true"));
            publication.run(connection, publication.restore() + publication.dropIfEmpty());
        }
    }

    /** The holds are read under the lock, where a new subscription makes its own. */
    private void removeUnheld(Connection connection) throws SQLException {
        publication.locked(connection, locked -> {
            if (isUnused()) {
                ReplicationSlot slot = new ReplicationSlot(publication.name());
                slot.free(locked);
                slot.drop(locked);
            }
            return true;
        });
        if (installs()) {
            publication.locked(connection, locked -> {
                Statements.execute(locked, publication.unpublish(unheld()));
                return true;
            });
            publication.locked(connection, locked -> {
                Statements.execute(locked, publication.restore() + (isUnused() ? publication.dropIfEmpty() : ""));
                return true;
            });
        }
    }

    private boolean installs() {
        return source.settings().install() == ConnectionSettings.Install.AUTO;
    }

    private boolean isUnused() {
        return journals.find(publication.name()).isEmpty();
    }

    private String unheld() {
        return "c.oid <> ALL ("
                + Statements.numbers(holds.feedsOf(publication.name()).stream()
                        .flatMap(feed -> feed.parts().stream())
                        .toList())
                + ")";
    }
}
