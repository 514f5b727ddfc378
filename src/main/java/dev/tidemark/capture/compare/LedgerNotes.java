package dev.tidemark.capture.compare;

import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.ReaderCopy;
import dev.tidemark.capture.RunWriter;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Notes of what runs have sent. Only a run's end tells what they mean: the reader has all that a complete run sent, but
 * any part of what a cancelled one did. So they wait here, and the pages stay still while a run compares.
 */
record LedgerNotes(JdbcClient state, LedgerCipher cipher, long subscription) {

    enum Stage {
        /** Its run has not completed, or was lost. */
        OPEN,
        COMPLETE,
        /** It is in the pages, and is kept for REPEAT or in case its run is lost. */
        SETTLED
    }

    private record Note(long id, long run, Stage stage, boolean repeatable) {}

    static String place(long subscription, String run) {
        return "ledger_note:" + subscription + ":" + run;
    }

    /** @param repeatable whether a comparison found these keys, so that no capture can REPEAT them */
    void add(long run, Stage stage, boolean repeatable, byte[] entries) {
        LedgerCipher.Sealed sealed = cipher.seal(place(subscription, Long.toString(run)), entries);
        sql("""
                INSERT INTO ledger_note (subscription_id, run, state, repeatable, key_id, entries)
                VALUES (:subscription, :run, :stage, :repeatable, :key, :entries)""")
                .param("run", run)
                .param("stage", stage.name())
                .param("repeatable", repeatable)
                .param("key", sealed.keyId())
                .param("entries", sealed.bytes())
                .update();
    }

    /** @param movedOn whether the run has taken the place of earlier ones as the run that REPEAT sends again */
    void complete(long run, boolean movedOn) {
        sql("UPDATE ledger_note SET state = 'COMPLETE' WHERE subscription_id = :subscription AND run = :run AND state = 'OPEN'")
                .param("run", run)
                .update();
        if (movedOn) {
            sql("DELETE FROM ledger_note WHERE subscription_id = :subscription AND state = 'SETTLED' AND repeatable AND run < :run")
                    .param("run", run)
                    .update();
        }
    }

    /** The reader may have had any part of this run after all. */
    void reopen(long run) {
        sql("UPDATE ledger_note SET state = 'OPEN' WHERE subscription_id = :subscription AND run = :run")
                .param("run", run)
                .update();
    }

    /**
     * Works all notes into the pages, oldest first, each in a transaction of its own.
     *
     * @param unchecked takes the entries in that transaction, but for those that a complete comparison found
     */
    void settle(Pages pages, Consumer<List<Entry>> unchecked, CaptureRequest request, RunWriter writer) {
        boolean resumed = !writer.checkpoint().isEmpty();
        ReaderCopy copy = request.copy();
        String due = "(state <> 'SETTLED' OR NOT repeatable AND run <= " + copy.expiredThrough() + ")";
        for (Note note : list(due)) {
            writer.commit(() -> {
                switch (note.stage()) {
                    case OPEN -> doubt(note, pages, unchecked, resumed && note.run() == request.run());
                    case COMPLETE -> retire(note, pages, unchecked, copy.deletesOnReplace());
                    case SETTLED -> delete(note);
                }
            });
        }
    }

    boolean hasRepeatable() {
        return !list("repeatable AND state <> 'OPEN'").isEmpty();
    }

    /** Lists the keys that the last delta with rows found by comparing. */
    void copyRepeatableTo(Pages repeated, RunWriter writer) {
        copyLastRun("repeatable", repeated, writer);
    }

    /** Lists the keys that went in the last run that had deletes, as far as they were kept. */
    void copyLastDeletesTo(Pages deleted, RunWriter writer) {
        copyLastRun("NOT repeatable", deleted, writer);
    }

    private void copyLastRun(String condition, Pages to, RunWriter writer) {
        List<Note> notes = list(condition + " AND state = 'SETTLED'");
        long last = notes.stream().mapToLong(Note::run).max().orElse(0);
        notes.stream()
                .filter(note -> note.run() == last)
                .forEach(note -> writer.commit(() -> to.apply(doubted(note, 0))));
    }

    /** The note of a run that goes on stays, to be settled again when that run has ended. */
    private void doubt(Note note, Pages pages, Consumer<List<Entry>> unchecked, boolean goesOn) {
        List<Entry> doubts = doubted(note, goesOn ? note.run() : 0);
        pages.apply(doubts);
        unchecked.accept(doubts);
        if (!goesOn) {
            delete(note);
        }
    }

    /** @param keepDeletes whether to remember the deleted keys, since no later load would tell them again */
    private void retire(Note note, Pages pages, Consumer<List<Entry>> unchecked, boolean keepDeletes) {
        List<Entry> entries = entriesOf(note);
        pages.apply(entries);
        List<Entry> deletes = entries.stream()
                .filter(entry -> entry.mark() == Entry.Mark.ABSENT)
                .toList();
        if (keepDeletes && !deletes.isEmpty()) {
            add(note.run(), Stage.SETTLED, false, Entry.pack(deletes));
        }
        if (note.repeatable()) {
            sql("UPDATE ledger_note SET state = 'SETTLED' WHERE subscription_id = :subscription AND id = :id")
                    .param("id", note.id())
                    .update();
        } else {
            unchecked.accept(entries);
            delete(note);
        }
    }

    private void delete(Note note) {
        sql("DELETE FROM ledger_note WHERE subscription_id = :subscription AND id = :id")
                .param("id", note.id())
                .update();
    }

    private List<Note> list(String condition) {
        return sql("SELECT id, run, state, repeatable FROM ledger_note WHERE subscription_id = :subscription AND "
                        + condition + " ORDER BY id")
                .query((row, n) ->
                        new Note(row.getLong(1), row.getLong(2), Stage.valueOf(row.getString(3)), row.getBoolean(4)))
                .list();
    }

    private List<Entry> doubted(Note note, long sendingRun) {
        return entriesOf(note).stream()
                .map(entry -> new Entry(entry.key(), Entry.Mark.DOUBTFUL, sendingRun))
                .toList();
    }

    private List<Entry> entriesOf(Note note) {
        LedgerCipher.Sealed sealed =
                sql("SELECT key_id, entries FROM ledger_note WHERE subscription_id = :subscription AND id = :id")
                        .param("id", note.id())
                        .query((row, n) -> LedgerCipher.Sealed.of(row))
                        .single();
        return cipher.entries(place(subscription, Long.toString(note.run())), sealed);
    }

    private JdbcClient.StatementSpec sql(String statement) {
        return state.sql(statement).param("subscription", subscription);
    }
}
