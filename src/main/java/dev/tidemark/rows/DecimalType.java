package dev.tidemark.rows;

import dev.tidemark.problem.ProblemCode;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;

/** The precision and scale that an entity declares for a decimal column, typically a computed one. */
public record DecimalType(
        @Schema(description = "How many digits there are in all")
        int precision,

        @Schema(description = "How many of them are behind the point")
        int scale) {
    /** Most readers of Parquet take no wider decimal. */
    private static final int MAX_PRECISION = 38;

    public void requireValidFor(Column column) {
        if (column.type() != ColumnType.DECIMAL || column.array()) {
            throw ProblemCode.INVALID_DEFINITION.because("decimals names the column '" + column.name() + "', which is "
                    + column.sourceType() + ". Cast it to a decimal in a query, or leave it out.");
        }
        if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
            throw ProblemCode.INVALID_DEFINITION.because("The decimal '" + column.name()
                    + "' needs a precision from 1 to " + MAX_PRECISION + ", and a scale from 0 to that precision.");
        }
    }

    Column applyTo(Column column) {
        String spelling = column.sourceType()
                .replaceFirst("^(numeric|decimal)(\\(.*\\))?", "$1(" + precision + "," + scale + ")");
        return new Column(
                column.name(),
                column.type(),
                column.array(),
                spelling,
                precision,
                scale,
                column.nullable(),
                null,
                null,
                column.traits());
    }

    /** @param json the value as a row spells it, where NaN and the infinities are strings */
    void requireFit(String column, String json) {
        if (json.startsWith("\"") || !holds(new BigDecimal(json).stripTrailingZeros())) {
            throw ProblemCode.INVALID_VALUE.because(
                    "A value of the column '" + column + "' does not fit the precision " + precision + " and scale "
                            + scale + " in the entity's decimals. Widen them, or round in the query.");
        }
    }

    private boolean holds(BigDecimal value) {
        return value.signum() == 0
                || (value.scale() <= scale && value.precision() - value.scale() <= precision - scale);
    }
}
