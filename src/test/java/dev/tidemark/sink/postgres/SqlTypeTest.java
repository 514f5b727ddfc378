package dev.tidemark.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnSpellings;
import dev.tidemark.rows.ColumnType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlTypeTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bigint                         | integer                     | true  | true
            integer                        | bigint                      | false | true
            integer                        | numeric(12,2)               | false | false
            numeric(14,4)                  | numeric(12,2)               | true  | true
            numeric(12,2)                  | numeric(12,4)               | false | false
            numeric(12,2)                  | numeric                     | false | false
            numeric                        | numeric(5,-2)               | true  | true
            numeric(20,0)                  | bigint                      | true  | true
            double precision               | integer                     | false | true
            double precision               | bigint                      | false | false
            double precision               | numeric                     | false | false
            real                           | double precision            | false | false
            text                           | integer[]                   | true  | true
            character varying(5)           | text                        | false | true
            integer                        | text                        | false | false
            integer[]                      | integer                     | false | false
            date                           | timestamp without time zone | false | false
            timestamp(0) with time zone    | timestamp with time zone    | false | false
            timestamp without time zone    | timestamp with time zone    | false | true
            timestamp(3) without time zone | date                        | true  | true
            time(0) with time zone         | time with time zone         | false | false
            interval                       | interval day to second(2)   | true  | true
            interval(3)                    | interval                    | false | false
            interval day to hour           | interval minute             | false | false
            interval year                  | interval year to month      | false | false
            money                          | numeric(12,4)               | false | false
            money                          | numeric(12,2)               | true  | true
            name                           | text                        | false | false
            name                           | name                        | true  | true
            mood                           | text                        | false | true
            """)
    void tellsWhatFitsAndWhatWouldBeRounded(String stored, String incoming, boolean holds, boolean keepsExact) {
        assertThat(SqlType.of(stored).holds(SqlType.of(incoming))).as("holds").isEqualTo(holds);
        assertThat(SqlType.of(stored).keepsExact(SqlType.of(incoming)))
                .as("keepsExact")
                .isEqualTo(keepsExact);
    }

    @Test
    void otherVendorsGetTypesThatHoldEveryValue() {
        Column unsigned = new Column("n", ColumnType.DECIMAL, false, "bigint unsigned", 20, 0, true);
        assertThat(SqlType.standIn(ColumnSpellings.mysql(unsigned))).isEqualTo("numeric(20,0)");
        Column amount = new Column("n", ColumnType.DECIMAL, false, "Edm.Decimal", 17, 2, true);
        assertThat(SqlType.standIn(ColumnSpellings.odp(amount))).isEqualTo("numeric");
        assertThat(SqlType.standIn(ColumnSpellings.mysql(Column.of("t", ColumnType.TIME, "time"))))
                .isEqualTo("interval");
        assertThat(SqlType.standIn(ColumnSpellings.odp(Column.of("t", ColumnType.TIME, "Edm.Time"))))
                .isEqualTo("time without time zone");
    }
}
