package dev.tidemark.format;

import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** RFC 4180, with each value spelt as PostgreSQL's {@code COPY FROM} reads it. */
final class CsvWriter implements RowWriter {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
    private static final byte[] LINE_END = {'\r', '\n'};
    private static final String FORMULA_STARTS = "=+-@\t\r";

    private final OutputStream out;
    private final boolean forSpreadsheets;
    private final Line line;
    private final PostgresLiteral[] literals;
    private final JsonBuffer csv = new JsonBuffer(2 * BUFFER_BYTES);
    private final JsonBuffer value = new JsonBuffer(1024);

    CsvWriter(RowSchema schema, OutputStream out, boolean forSpreadsheets) {
        this.out = out;
        this.forSpreadsheets = forSpreadsheets;
        this.line = new Line(schema);
        this.literals = line.fields().stream().map(PostgresLiteral::new).toArray(PostgresLiteral[]::new);
        putHeader();
    }

    private void putHeader() {
        if (forSpreadsheets) {
            csv.put(BYTE_ORDER_MARK);
        }
        for (int field = 0; field < literals.length; field++) {
            if (field > 0) {
                csv.put(',');
            }
            value.put(line.fields().get(field).name().getBytes(StandardCharsets.UTF_8));
            putText();
            value.truncate(0);
        }
        csv.put(LINE_END);
    }

    @Override
    public void write(byte[] ndjson, int offset, int length) throws IOException {
        int at = offset;
        while (at < offset + length) {
            at = line.read(ndjson, at);
            putRecord(ndjson);
            if (csv.size() >= BUFFER_BYTES) {
                drain();
            }
        }
        drain();
    }

    private void putRecord(byte[] json) {
        for (int field = 0; field < literals.length; field++) {
            if (field > 0) {
                csv.put(',');
            }
            if (line.isNull(field)) {
                continue;
            }
            int from = line.from(field);
            if (json[from] == '"' || json[from] == '[' || json[from] == '{') {
                literals[field].put(json, from, line.to(field), value);
                putText();
                value.truncate(0);
            } else {
                csv.put(json, from, line.to(field) - from);
            }
        }
        csv.put(LINE_END);
    }

    private void putText() {
        byte[] text = value.array();
        int size = value.size();
        boolean formula = forSpreadsheets && isFormula(text, size);
        if (!formula && !needsQuotes(text, size)) {
            csv.put(text, 0, size);
            return;
        }
        csv.put('"');
        if (formula) {
            csv.put('\'');
        }
        int clean = 0;
        for (int at = 0; at < size; at++) {
            if (text[at] == '"') {
                // The quote ends this piece and starts the next, which doubles it.
                csv.put(text, clean, at + 1 - clean);
                clean = at;
            }
        }
        csv.put(text, clean, size - clean);
        csv.put('"');
    }

    private static boolean isFormula(byte[] text, int size) {
        int at = 0;
        while (at < size && (text[at] == ' ' || text[at] == '\n')) {
            at++;
        }
        return at < size && FORMULA_STARTS.indexOf(text[at]) >= 0;
    }

    /** More than the RFC asks for: some readers trim spaces, or guess that a tab or a semicolon separates. */
    private static boolean needsQuotes(byte[] text, int size) {
        if (size == 0 || text[0] == ' ' || text[size - 1] == ' ') {
            return true;
        }
        for (int at = 0; at < size; at++) {
            byte one = text[at];
            if (one == '"' || one == ',' || one == ';' || (one >= 0 && one < ' ')) {
                return true;
            }
        }
        return false;
    }

    private void drain() throws IOException {
        out.write(csv.array(), 0, csv.size());
        csv.truncate(0);
    }

    @Override
    public void finish() throws IOException {
        drain();
    }

    @Override
    public void close() {}
}
