package dev.tidemark.capture.log.mysql;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.mysql.MysqlSql;
import java.util.Base64;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/** The order of changed keys, which is the same here and in the source's ORDER BY. Text goes by its bytes. */
record KeyOrder(List<Column> columns) implements Comparator<String[]> {

    /** A value in the spelling of {@code Row.text}, in one that sorts. */
    String sortable(int part, String text) {
        return switch (columns.get(part).type()) {
            case BINARY -> HexFormat.of().formatHex(Base64.getDecoder().decode(text));
            case TIMESTAMP_TZ -> text.replace("Z", "");
            default -> text;
        };
    }

    /** The reverse of {@link #sortable}. */
    String text(int part, String sortable) {
        return switch (columns.get(part).type()) {
            case BINARY -> Base64.getEncoder().encodeToString(HexFormat.of().parseHex(sortable));
            case TIMESTAMP_TZ -> sortable.contains("T") ? sortable + "Z" : sortable;
            default -> sortable;
        };
    }

    String sql(Alias table) {
        return columns.stream()
                .map(column -> column.type() == ColumnType.TEXT
                        ? MysqlSql.bytes(table.ref(column.name()))
                        : table.ref(column.name()))
                .collect(Collectors.joining(", "));
    }

    @Override
    public int compare(String[] one, String[] other) {
        int order = 0;
        for (int part = 0; order == 0 && part < one.length; part++) {
            order = columns.get(part).type().isNumber()
                    ? numbers(one[part], other[part])
                    : codePoints(one[part], other[part]);
        }
        return order;
    }

    /** All values of a column have the same number of digits behind the point. */
    private static int numbers(String one, String other) {
        boolean negative = one.charAt(0) == '-';
        if (negative != (other.charAt(0) == '-')) {
            return negative ? -1 : 1;
        }
        int order = one.length() == other.length() ? one.compareTo(other) : one.length() - other.length();
        return negative ? -order : order;
    }

    private static int codePoints(String one, String other) {
        for (int i = 0; i < Math.min(one.length(), other.length()); i++) {
            if (one.charAt(i) != other.charAt(i)) {
                return one.codePointAt(i) - other.codePointAt(i);
            }
        }
        return one.length() - other.length();
    }
}
