package dev.tidemark.source.postgres;

import dev.tidemark.rows.JsonBuffer;
import java.util.Arrays;

/** Writes an array as PostgreSQL prints it, such as <code>[0:1]={a,"b c"}</code>, as JSON without its bounds. */
final class PrintedArrays {
    private static final byte[] NULL = {'N', 'U', 'L', 'L'};

    private byte[] element = {};

    void write(Codec codec, byte[] in, int from, int length, JsonBuffer out) {
        int at = from;
        while (in[at] != '{') {
            at++;
        }
        while (at < from + length) {
            byte next = in[at];
            if (next == '{' || next == '}' || next == codec.delimiter()) {
                out.put(next == '{' ? '[' : next == '}' ? ']' : ',');
                at++;
            } else if (next == '"') {
                at = quoted(in, at + 1, from + length, out);
            } else {
                at = bare(codec, in, at, out);
            }
        }
    }

    private int quoted(byte[] in, int from, int limit, JsonBuffer out) {
        if (element.length < limit - from) {
            element = new byte[limit - from];
        }
        int size = 0;
        int at = from;
        while (in[at] != '"') {
            at += in[at] == '\\' ? 1 : 0;
            element[size++] = in[at++];
        }
        out.putString(element, 0, size);
        return at + 1;
    }

    private static int bare(Codec codec, byte[] in, int from, JsonBuffer out) {
        int end = from;
        while (in[end] != '}' && in[end] != codec.delimiter()) {
            end++;
        }
        if (Arrays.equals(in, from, end, NULL, 0, NULL.length)) {
            out.putNull();
        } else if (codec.form() == Codec.Form.PRINTED_FLOAT) {
            ValueWriters.printedFloat(in, from, end - from, out);
        } else {
            out.putString(in, from, end - from);
        }
        return end;
    }
}
