package dev.tidemark.capture.compare;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnTrait;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How a key's columns spell their values. The ledger knows keys by their spelling, so it must not change. */
record KeySpelling(String families) {
    private static final String LOOSE = "~";
    private static final Pattern IGNORED = Pattern.compile("\\p{M}| +(?=\"\\x00)|[.0]+(?=\\x00)");

    static KeySpelling of(List<Column> columns, List<String> key) {
        List<String> names = Column.names(columns);
        return new KeySpelling(key.stream()
                .map(name -> columns.get(names.indexOf(name)))
                .map(column -> family(column) + (column.array() ? "[]" : ""))
                .collect(Collectors.joining(",")));
    }

    private static String family(Column column) {
        return switch (column.type()) {
            case INT16, INT32, INT64 -> "DECIMAL(0)";
            case DECIMAL ->
                column.precision() == null
                        ? LOOSE + "DECIMAL"
                        : "DECIMAL(" + Objects.requireNonNullElse(column.scale(), 0) + ")";
            case TEXT -> column.has(ColumnTrait.UUID) && !column.array() ? "UUID" : LOOSE + "TEXT";
            case FLOAT32, FLOAT64 -> LOOSE + column.type();
            default -> column.type().name();
        };
    }

    /** The same for keys that a reader may take for one: without case, accents, and closing blanks or zeros. */
    static String folded(byte[] key) {
        String text = Normalizer.normalize(new String(key, StandardCharsets.UTF_8), Normalizer.Form.NFKD);
        return IGNORED.matcher(text).replaceAll("").toUpperCase(Locale.ROOT);
    }

    /** Whether a reader may take two spellings for one key, such as a and A, or 1.0 and 1.00. */
    boolean isLoose() {
        return families.contains(LOOSE);
    }
}
