package dev.tidemark.capture.pointer.column;

import dev.tidemark.capture.pointer.watermark.Span;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Filter;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A number, or SAP's NUMC: text that zeros pad to the column's length, and that therefore sorts as a number. */
public record NumberColumn(Column column) implements PointerColumn {
    static final int LONGEST_TEXT = 100;

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    @Override
    public List<Column> columns() {
        return List.of(column);
    }

    @Override
    public List<Filter> within(Span<BigDecimal> span) {
        if (inDigits()) {
            return span.map(this::padded).behind(padded(BigDecimal.ZERO)).on(column.name());
        }
        return span.map(value -> PointerLiterals.fitted(column, value)).on(column.name());
    }

    @Override
    public Filter empty() {
        return inDigits()
                ? PointerLiterals.nullOrUpTo(column, padded(BigDecimal.ZERO))
                : Filter.of(column.name(), Filter.Op.IS_NULL, null);
    }

    @Override
    public @Nullable Place read(Values row) {
        String text = row.of(column.name());
        if (text == null || text.isBlank() || text.equals("-Infinity")) {
            return null;
        }
        if (inDigits()) {
            int length = PointerLiterals.room(column);
            String expected = "a number padded with zeros to " + length + " digits";
            return place(text.length() == length ? text : "", DIGITS, expected);
        }
        return text.equals("Infinity") ? Place.NEVER : place(text, NUMBER, "a number");
    }

    @Override
    public boolean inDigits() {
        return column.type() == ColumnType.TEXT;
    }

    private Place place(String text, Pattern shape, String expected) {
        return PointerLiterals.read(column, text, shape, expected, number -> new Place(new BigDecimal(text), null));
    }

    private String padded(BigDecimal value) {
        int length = PointerLiterals.room(column);
        String digits = value.max(BigDecimal.ZERO).toBigInteger().toString();
        return digits.length() > length ? "9".repeat(length) : "0".repeat(length - digits.length()) + digits;
    }
}
