package dev.tidemark.source.standard;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.jdbc.SqlSyntax;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The SQL that every database takes. */
class StandardSyntax implements SqlSyntax {
    /** Other text means different things by the database's character set, and by whether a backslash escapes. */
    private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~&&[^\\\\{}]]*");

    private final String quote;

    /** @param quote empty if the database cannot quote names */
    StandardSyntax(String quote) {
        this.quote = quote;
    }

    @Override
    public String identifier(String name) {
        return quote + name.replace(quote, quote + quote) + quote;
    }

    @Override
    public String text(String value) {
        return PLAIN_TEXT.matcher(value).matches() ? quoted(value) : Parameters.mark(ColumnType.TEXT, value);
    }

    @Override
    public final String literal(Column column, String value) {
        return constant(column, Parameters.parse(column, value));
    }

    /** @param value as {@link Parameters#parse} gives it */
    String constant(Column column, Object value) {
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        return value instanceof String text ? text(text) : Parameters.mark(column.type(), value);
    }

    @Override
    public String flag(String condition) {
        return "CASE WHEN " + condition + " THEN 1 ELSE 0 END";
    }

    /** The driver limits the rows. A clause only tells the optimiser, where a dialect knows one. */
    @Override
    public String limit(int rows) {
        return "";
    }

    @Override
    public List<SortTerm> sortTerms(Alias alias, List<String> key) {
        return IntStream.range(0, key.size())
                .mapToObj(part -> new SortTerm(part, alias.operand(key.get(part))))
                .toList();
    }

    /** The first part also stands alone, or an optimiser would not start in the middle of the index. */
    @Override
    public String compareKey(Alias alias, List<String> key, String operator, List<String> literals) {
        String exact = SqlSyntax.super.compareKey(alias, key, operator, literals);
        return key.size() == 1
                ? exact
                : "(" + alias.operand(key.get(0)) + " " + operator.charAt(0) + "= " + literals.get(0) + " AND " + exact
                        + ")";
    }

    static String quoted(String value) {
        return "'" + value.replace("'", "''") + "'";
    }
}
