package dev.tidemark.format;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.RowSchema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes chosen fields of NDJSON lines in the text format of PostgreSQL's {@code COPY FROM}. */
public final class CopyWriter {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final byte[] NULL = {'\\', 'N'};

    /** For each byte: 0 if it stands for itself, else the letter behind the backslash. */
    private static final char[] ESCAPES = new char[256];

    static {
        ESCAPES['\\'] = '\\';
        ESCAPES['\t'] = 't';
        ESCAPES['\n'] = 'n';
        ESCAPES['\r'] = 'r';
        ESCAPES[0] = '0';
    }

    private static final byte[] ESCAPED_NUL = {'\\', '0', '0', '0'};
    private static final byte[] REPLACEMENT = "\uFFFD".getBytes(StandardCharsets.UTF_8);

    private final OutputStream out;
    private final Line line;
    private final int[] chosen;
    private final PostgresLiteral[] literals;
    private final JsonBuffer text = new JsonBuffer(2 * BUFFER_BYTES);
    private final JsonBuffer value = new JsonBuffer(1024);
    private final BitSet replacesNuls = new BitSet();
    private final BitSet nullsZeroDates = new BitSet();
    private long replacedNuls;
    private long nulledDates;

    /** @param fields at least one of the schema's columns, or its change time field */
    public CopyWriter(RowSchema schema, List<String> fields, OutputStream out) {
        this.out = out;
        this.line = new Line(schema);
        this.chosen =
                fields.stream().mapToInt(Column.names(line.fields())::indexOf).toArray();
        this.literals = Arrays.stream(chosen)
                .mapToObj(field -> new PostgresLiteral(line.fields().get(field)))
                .toArray(PostgresLiteral[]::new);
    }

    /** In these fields a NUL, which PostgreSQL refuses, becomes U+FFFD. */
    public CopyWriter replacingNulsIn(List<String> fields) {
        fields.forEach(field -> replacesNuls.set(Column.names(line.fields()).indexOf(field)));
        return this;
    }

    /** In these fields a date that names no day, which PostgreSQL refuses, becomes NULL. */
    public CopyWriter nullingZeroDatesIn(List<String> fields) {
        for (int field : chosen) {
            Column column = line.fields().get(field);
            nullsZeroDates.set(field, column.has(ColumnTrait.ZERO_DATES) && fields.contains(column.name()));
        }
        return this;
    }

    public long replacedNuls() {
        return replacedNuls;
    }

    public long nulledDates() {
        return nulledDates;
    }

    /**
     * Writes the line that starts at {@code start}, and returns where the next one starts.
     *
     * @param extra one more column, which needs no escapes
     */
    public int write(byte[] ndjson, int start, @Nullable String extra) throws IOException {
        int next = line.read(ndjson, start);
        for (int i = 0; i < chosen.length; i++) {
            if (i > 0) {
                text.put('\t');
            }
            putValue(ndjson, chosen[i], literals[i]);
        }
        if (extra != null) {
            text.put('\t');
            text.put(extra.getBytes(StandardCharsets.UTF_8));
        }
        text.put('\n');
        if (text.size() >= BUFFER_BYTES) {
            flush();
        }
        return next;
    }

    public void flush() throws IOException {
        out.write(text.array(), 0, text.size());
        text.truncate(0);
    }

    private void putValue(byte[] json, int field, PostgresLiteral literal) throws IOException {
        int from = line.from(field);
        if (line.isNull(field)) {
            text.put(NULL);
        } else if (nullsZeroDates.get(field) && namesNoDay(json, from + 1, line.to(field))) {
            nulledDates++;
            text.put(NULL);
        } else if (line.isPlain(field) && line.to(field) - from < BUFFER_BYTES && literal.isVerbatim(json, from)) {
            // JSON escapes every byte that COPY does.
            text.put(json, from + 1, line.to(field) - from - 2);
        } else if (json[from] == '"' || json[from] == '[' || json[from] == '{') {
            literal.put(json, from, line.to(field), value);
            // In slices, so that a huge value is not held once more.
            for (int at = 0; at < value.size(); at += BUFFER_BYTES) {
                if (at > 0) {
                    flush();
                }
                putEscaped(value.array(), at, Math.min(at + BUFFER_BYTES, value.size()), replacesNuls.get(field));
            }
            value.truncate(0);
        } else {
            text.put(json, from, line.to(field) - from);
        }
    }

    /** MySQL can hold a zero for the year, month or day, and also the 31st of February. */
    private static boolean namesNoDay(byte[] json, int at, int end) {
        if (end - at < "0000-00-00".length() || json[at + 4] != '-') {
            return false;
        }
        int year = digits(json, at) * 100 + digits(json, at + 2);
        int month = digits(json, at + 5);
        int day = digits(json, at + 8);
        return year == 0
                || month < 1
                || month > 12
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year));
    }

    private static int digits(byte[] json, int at) {
        return (json[at] - '0') * 10 + (json[at + 1] - '0');
    }

    private void putEscaped(byte[] bytes, int from, int to, boolean replacesNul) {
        int clean = from;
        for (int at = from; at < to; at++) {
            char escape = ESCAPES[bytes[at] & 0xff];
            if (escape != 0) {
                text.put(bytes, clean, at - clean);
                if (bytes[at] != 0) {
                    text.put('\\');
                    text.put(escape);
                } else if (replacesNul) {
                    replacedNuls++;
                    text.put(REPLACEMENT);
                } else {
                    text.put(ESCAPED_NUL);
                }
                clean = at + 1;
            }
        }
        text.put(bytes, clean, to - clean);
    }
}
