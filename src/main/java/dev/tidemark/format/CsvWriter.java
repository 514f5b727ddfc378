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
            putValue();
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
            int to = line.to(field);
            if (line.isPlain(field) && literals[field].isVerbatim(json, from)) {
                putText(json, from + 1, to - 1, false);
            } else if (json[from] == '"' || json[from] == '[' || json[from] == '{') {
                literals[field].put(json, from, to, value);
                putValue();
            } else {
                csv.put(json, from, to - from);
            }
        }
        csv.put(LINE_END);
    }

    private void putValue() {
        putText(value.array(), 0, value.size(), hasQuoteOrControl(value.array(), value.size()));
        value.truncate(0);
    }

    private void putText(byte[] text, int from, int to, boolean hasQuoteOrControl) {
        boolean formula = forSpreadsheets && isFormula(text, from, to);
        if (formula || hasQuoteOrControl || isAmbiguous(text, from, to)) {
            putQuoted(text, from, to, formula);
        } else {
            csv.put(text, from, to - from);
        }
    }

    private void putQuoted(byte[] text, int from, int to, boolean formula) {
        csv.put('"');
        if (formula) {
            csv.put('\'');
        }
        int clean = from;
        for (int at = Words.find(text, from, to, '"', '"'); at < to; at = Words.find(text, at + 1, to, '"', '"')) {
            // The quote ends this piece and starts the next, which doubles it.
            csv.put(text, clean, at + 1 - clean);
            clean = at;
        }
        csv.put(text, clean, to - clean);
        csv.put('"');
    }

    private static boolean isFormula(byte[] text, int from, int to) {
        int at = from;
        while (at < to && (text[at] == ' ' || text[at] == '\n')) {
            at++;
        }
        return at < to && FORMULA_STARTS.indexOf(text[at]) >= 0;
    }

    private static boolean hasQuoteOrControl(byte[] text, int size) {
        for (int at = 0; at < size; at++) {
            if (text[at] == '"' || (text[at] >= 0 && text[at] < ' ')) {
                return true;
            }
        }
        return false;
    }

    /** More than the RFC asks for: some readers trim spaces, or guess that a semicolon separates. */
    private static boolean isAmbiguous(byte[] text, int from, int to) {
        return from == to || text[from] == ' ' || text[to - 1] == ' ' || Words.find(text, from, to, ',', ';') < to;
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
