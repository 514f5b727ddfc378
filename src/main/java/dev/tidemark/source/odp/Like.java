package dev.tidemark.source.odp;

import java.util.Arrays;
import java.util.stream.IntStream;

/** SQL's LIKE with a backslash as escape. A regular expression could take exponential time on a user's pattern. */
final class Like {
    private static final int ANY_RUN = -1;
    private static final int ANY_ONE = -2;

    private final int[] pattern;

    Like(String typed) {
        IntStream.Builder parts = IntStream.builder();
        boolean escaped = false;
        for (int character : typed.codePoints().toArray()) {
            if (escaped || (character != '%' && character != '_' && character != '\\')) {
                parts.add(character);
            } else if (character != '\\') {
                parts.add(character == '%' ? ANY_RUN : ANY_ONE);
            }
            escaped = !escaped && character == '\\';
        }
        pattern = parts.build().toArray();
    }

    boolean matches(String value) {
        int[] text = value.codePoints().toArray();
        int part = 0;
        int lastRun = -1;
        int runEnd = 0;
        int at = 0;
        while (at < text.length) {
            if (part < pattern.length && pattern[part] == ANY_RUN) {
                lastRun = part++;
                runEnd = at;
            } else if (part < pattern.length && (pattern[part] == ANY_ONE || pattern[part] == text[at])) {
                part++;
                at++;
            } else if (lastRun >= 0) {
                part = lastRun + 1;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(pattern, part, pattern.length).allMatch(rest -> rest == ANY_RUN);
    }
}
