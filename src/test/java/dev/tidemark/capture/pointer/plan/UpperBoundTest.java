package dev.tidemark.capture.pointer.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.pointer.column.TimestampColumn;
import dev.tidemark.capture.pointer.watermark.SecondScale;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpperBoundTest {

    /** At .91, a column of tenths will still store .9 for a transaction that begins after the guard has looked. */
    @ParameterizedTest
    @CsvSource({"0, false", "1, false", "2, false", "3, true", "6, true"})
    void onlyAFineColumnMayLeaveItsSecondOpen(int digits, boolean open) {
        SecondScale scale = new SecondScale(ZoneOffset.UTC, false);
        Column column = Column.of("changed", ColumnType.TIMESTAMP_TZ, "timestamp(" + digits + ") with time zone")
                .resolved(digits, List.of());

        UpperBound upper = UpperBound.ofClock(
                new BigDecimal("1154691000.91"),
                new Delta.Pointer(
                        DeltaMethod.TIMESTAMP, "changed", null, null, null, null, false, 0, 0, true, List.of(), false),
                scale,
                new TimestampColumn(column, scale),
                null);

        assertThat(upper.mark().secondOpen()).isEqualTo(open);
    }
}
