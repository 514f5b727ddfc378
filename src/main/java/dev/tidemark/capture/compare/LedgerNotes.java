package dev.tidemark.capture.compare;

import dev.tidemark.capture.RunWriter;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Notes of what runs have sent. Only a run's end tells what they mean: the reader has all that a complete run sent, but
 * any part of what a cancelled one did. So they wait here, and the pages stay still while a run compares.
 */
final class LedgerNotes {
    private record Note(long id, long run, boolean complete, boolean repeatable) {}

    private final JdbcClient state;
    private final long subscription;

    LedgerNotes(JdbcClient state, long subscription) {
        this.state = state;
        this.subscription = subscription;
    }

    /** @param repeatable whether to keep the note for REPEAT, until a later run has such notes */
    void add(long run, boolean repeatable, byte[] entries) {
        state.sql(
                        "INSERT INTO ledger_note (subscription_id, run, state, repeatable, entries) VALUES (?, ?, 'OPEN', ?, ?)")
                .params(subscription, run, repeatable, entries)
                .update();
    }

    void complete(long run) {
        state.sql("UPDATE ledger_note SET state = 'COMPLETE' WHERE subscription_id = ? AND run = ? AND state = 'OPEN'")
                .params(subscription, run)
                .update();
    }

    /** Works all notes into the pages, oldest first, each in a transaction of its own. */
    void settle(Pages pages, long run, RunWriter writer) {
        boolean resumed = !writer.checkpoint().isEmpty();
        List<Note> notes = state.sql("""
                SELECT id, run, state = 'COMPLETE' AS complete, repeatable FROM ledger_note
                WHERE subscription_id = ? AND state <> 'SETTLED' ORDER BY id""")
                .param(subscription)
                .query((row, n) -> new Note(row.getLong(1), row.getLong(2), row.getBoolean(3), row.getBoolean(4)))
                .list();
        for (Note note : notes) {
            writer.commit(() -> {
                if (note.complete()) {
                    pages.apply(entriesOf(note.id()));
                    retire(note);
                } else if (resumed && note.run() == run) {
                    // The note stays, to be settled again when this run has ended.
                    pages.apply(doubted(note.id(), run));
                } else {
                    pages.apply(doubted(note.id(), 0));
                    delete(note);
                }
            });
        }
    }

    /** Lists the keys of the last run that had repeatable notes. */
    void copyLastRunTo(Pages scratch, RunWriter writer) {
        state.sql("SELECT id FROM ledger_note WHERE subscription_id = ? AND state = 'SETTLED' ORDER BY id")
                .param(subscription)
                .query((row, n) -> row.getLong(1))
                .list()
                .forEach(id -> writer.commit(() -> scratch.apply(doubted(id, 0))));
    }

    void clear() {
        state.sql("DELETE FROM ledger_note WHERE subscription_id = ?")
                .param(subscription)
                .update();
    }

    private void retire(Note note) {
        if (!note.repeatable()) {
            delete(note);
            return;
        }
        state.sql("DELETE FROM ledger_note WHERE subscription_id = ? AND state = 'SETTLED' AND run < ?")
                .params(subscription, note.run())
                .update();
        state.sql("UPDATE ledger_note SET state = 'SETTLED' WHERE subscription_id = ? AND id = ?")
                .params(subscription, note.id())
                .update();
    }

    private void delete(Note note) {
        state.sql("DELETE FROM ledger_note WHERE subscription_id = ? AND id = ?")
                .params(subscription, note.id())
                .update();
    }

    private List<Entry> doubted(long note, long sendingRun) {
        return entriesOf(note).stream()
                .map(entry -> new Entry(entry.key(), Entry.Mark.DOUBTFUL, sendingRun))
                .toList();
    }

    private List<Entry> entriesOf(long note) {
        return state.sql("SELECT entries FROM ledger_note WHERE subscription_id = ? AND id = ?")
                .params(subscription, note)
                .query((row, n) -> Entry.unpack(row.getBytes(1)))
                .single();
    }
}
