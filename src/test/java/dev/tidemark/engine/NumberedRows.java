package dev.tidemark.engine;

import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;

/** Tests of what holds for every delta method, on a table of numbered rows that a NUMERIC pointer follows. */
public abstract class NumberedRows extends ServiceTest {
    protected String table;
    protected String entity;

    /** The path of the subscription "reader". */
    protected String reader;

    @BeforeEach
    void createTable() {
        table = unique("t");
        entity = table;
        reader = "/subscriptions/" + entity + "/reader";
        db.execute("CREATE TABLE " + table + " (id bigint PRIMARY KEY, note text)");
    }

    protected void define() {
        define(connection);
    }

    protected void define(String through) {
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":{"method":"NUMERIC","field":"id","guard":false}}""", through, table).expect(201);
    }

    protected void subscribe(String settings) {
        api.put(reader, settings).expect(201);
    }

    protected void insert(int first, int last) {
        db.execute(
                "INSERT INTO " + table + " SELECT i, repeat(md5(i::text), 3) FROM generate_series(?, ?) i",
                first,
                last);
    }

    /** Inserts rows and stores them as one complete run. */
    protected Response runWith(int first, int last) {
        insert(first, last);
        return api.post(reader + "/runs").expect(201);
    }

    protected Response run(long number) {
        return api.get(reader + "/runs/" + number).expect(200);
    }

    protected long runId(long number) {
        return STATE.number("SELECT id FROM run WHERE entity = ? AND number = ?", entity, number);
    }

    protected static List<Long> ids(Response rows) {
        return rows.rows().stream().map(row -> row.get("id").asLong()).toList();
    }

    protected static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }
}
