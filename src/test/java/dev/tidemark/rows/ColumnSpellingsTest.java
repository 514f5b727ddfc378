package dev.tidemark.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.input.Json;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnSpellingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql | TEXT         | character(3)[]              | 3 |   | [CHARACTERS, BLANK_PADDED]
            postgresql | TEXT         | bit varying(8)              |   |   | []
            postgresql | TEXT         | uuid                        |   |   | [UUID]
            postgresql | TIMESTAMP    | timestamp without time zone |   | 6 | []
            postgresql | TIMESTAMP_TZ | timestamp(3) with time zone |   | 3 | []
            postgresql | DATE         | date                        |   |   | []
            mariadb    | DATE         | date                        |   |   | [ZERO_DATES]
            mysql      | TIME         | time(0)                     |   | 0 | [ELAPSED]
            mysql      | TEXT         | varchar(9)                  | 9 |   | [CHARACTERS]
            mysql      | TEXT         | enum('text','char(1)')      |   |   | []
            odp        | DECIMAL      | Edm.Decimal                 |   |   | [EXCESS_DIGITS]
            """)
    void aSchemaOfTheFirstReleaseGetsItsLogicalTypes(
            String vendor,
            String type,
            String spelling,
            @Nullable Integer length,
            @Nullable Integer digits,
            String traits) {
        RowSchema schema = Json.read("""
                {"vendor":"%s","key":[],"operationField":"_op",
                 "columns":[{"name":"c","type":"%s","array":false,"sourceType":"%s","nullable":true}]}""".formatted(vendor, type, spelling), RowSchema.class);

        Column column = schema.columns().get(0);
        assertThat(column.length()).isEqualTo(length);
        assertThat(column.fractionDigits()).isEqualTo(digits);
        assertThat(column.traits()).hasToString(traits);
        assertThat(Json.read(Json.write(schema), RowSchema.class)).isEqualTo(schema);
    }
}
