package dev.tidemark.capture.log.postgres;

import dev.tidemark.capture.Reloads;
import dev.tidemark.capture.log.postgres.stream.FeedSpec;
import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.ChangedRows;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.postgres.PostgresSnapshot;
import dev.tidemark.store.journal.JournalEntry;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands the keys from the journal to a snapshot's transaction, where one query can look them all up. That transaction
 * may not write, and COPY takes no parameters. So the keys travel in batches, as settings that end with it.
 */
final class ChangedKeys {
    private static final int BATCH_BYTES = 2 << 20;

    /** The server holds them in memory. Beyond this, a load does it less harm. */
    private static final long MOST_BYTES = 400_000_000;

    /**
     * The time of each commit is sent once, with the number of its first key. One scan serves all batches in turn: with a
     * scan for each, the server would keep them all unpacked, at twenty times their size.
     */
    private static final String KEYS = """
        SELECT 'epoch'::timestamptz + times[width_bucket(n, starts)] * interval '1 microsecond' AS changed_at, {values}
        FROM (SELECT batch, {times}::bigint[] || '{}', {starts}::bigint[] || '{}'
              FROM generate_series({first}, {last}) batch OFFSET 0) commits(batch, times, starts),
            unnest({arrays}) WITH ORDINALITY keys({names}, n)""";

    private final PostgresSnapshot snapshot;
    private final Cancellation cancellation;
    private int batches;
    private long sentBytes;

    ChangedKeys(PostgresSnapshot snapshot, Cancellation cancellation) {
        this.snapshot = snapshot;
        this.cancellation = cancellation;
    }

    /** Gives a value to the snapshot's transaction, as the setting {@code tidemark.<name>}. */
    static void set(PostgresSnapshot snapshot, String name, JsonBuffer value) {
        String text = new String(value.array(), 0, value.size(), StandardCharsets.UTF_8);
        value.truncate(0);
        snapshot.call(connection ->
                Statements.number(connection, "SELECT octet_length(set_config(?, ?, true))", "tidemark." + name, text));
    }

    /** @param entries passes each of the feed's entries to its argument */
    ChangedRows send(FeedSpec spec, Consumer<Consumer<JournalEntry>> entries) {
        Batch batch = new Batch(snapshot.call(connection -> ChangedRows.none(connection, spec.table(), spec.names())));
        int first = batches;
        entries.accept(batch::add);
        batch.send();
        return batch.table.selectedBy(select(batch.table, first, batches - 1), batch.total);
    }

    private static String select(ChangedRows table, int first, int last) {
        List<String> names = table.loggedColumns();
        return Statements.fill(
                KEYS,
                Map.of(
                        "first", String.valueOf(first),
                        "last", String.valueOf(last),
                        "times", ofBatch("times"),
                        "starts", ofBatch("starts"),
                        "arrays", Statements.join(names, ", ", name -> ofBatch(table.logged(name)) + "::text[]"),
                        "names", Statements.join(names, ", ", table::logged),
                        "values",
                                Statements.join(names, ", ", name -> {
                                    BaseColumn column = table.column(name);
                                    return column.fromLog(table.logged(name) + "::" + column.loggedType()) + " AS "
                                            + table.logged(name);
                                })));
    }

    private static String ofBatch(String array) {
        return "current_setting('tidemark." + array + "_' || batch)";
    }

    private final class Batch {
        private final ChangedRows table;
        private final JsonBuffer times = new JsonBuffer(256);
        private final JsonBuffer starts = new JsonBuffer(256);
        private final List<JsonBuffer> columns;
        private long micros;
        private int rows;
        private long total;

        Batch(ChangedRows table) {
            this.table = table;
            columns = table.loggedColumns().stream()
                    .map(name -> new JsonBuffer(1024))
                    .toList();
        }

        void add(JournalEntry entry) {
            rows++;
            if (rows == 1 || entry.commit().micros() != micros) {
                micros = entry.commit().micros();
                next(times).putLong(micros);
                next(starts).putLong(rows);
            }
            int bytes = times.size();
            for (int i = 0; i < columns.size(); i++) {
                putElement(entry.values()[i], next(columns.get(i)));
                bytes += columns.get(i).size();
            }
            if (bytes >= BATCH_BYTES) {
                send();
            }
        }

        void send() {
            if (rows == 0) {
                return;
            }
            cancellation.check();
            send("times", times);
            send("starts", starts);
            for (int i = 0; i < columns.size(); i++) {
                send(table.logged(table.loggedColumns().get(i)), columns.get(i));
            }
            batches++;
            total += rows;
            rows = 0;
        }

        private void send(String array, JsonBuffer elements) {
            elements.put('}');
            sentBytes += elements.size();
            if (sentBytes > MOST_BYTES) {
                throw Reloads.because("So many rows of " + table.table() + " changed that their keys take more than "
                        + MOST_BYTES / 1_000_000 + " MB.");
            }
            set(snapshot, array + "_" + batches, elements);
        }
    }

    private static JsonBuffer next(JsonBuffer array) {
        array.put(array.size() == 0 ? '{' : ',');
        return array;
    }

    /** In an array's literal, a backslash takes the meaning from any character. Only the empty text needs quotes. */
    private static void putElement(byte @Nullable [] value, JsonBuffer out) {
        if (value == null) {
            out.putNull();
            return;
        }
        if (value.length == 0) {
            out.putString("");
        }
        int clean = 0;
        for (int at = 0; at < value.length; at++) {
            byte one = value[at];
            if ((one >= 0 && one <= '"')
                    || one == ','
                    || one == '\\'
                    || one == '{'
                    || one == '}'
                    || (at == 0 && (one == 'n' || one == 'N'))) {
                out.put(value, clean, at - clean);
                out.put('\\');
                clean = at;
            }
        }
        out.put(value, clean, value.length - clean);
    }
}
