package dev.tidemark.engine.execution;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaChangeTest {
    private static final Column ID = Column.of("id", ColumnType.TEXT, "text");
    private static final Column NOTE = Column.of("note", ColumnType.TEXT, "text");

    @Test
    void aDroppedOrMovedColumnLeavesTheOtherValuesRight() {
        assertThat(SchemaChange.between(List.of(ID, NOTE), List.of(ID), List.of())
                        .mayNeedLoad())
                .isFalse();
        assertThat(SchemaChange.between(List.of(ID, NOTE), List.of(NOTE, ID), List.of())
                        .sentences())
                .isEmpty();
    }

    @Test
    void aNewColumnIsStaleOnlyIfTheReaderHadOneOfItsName() {
        assertThat(SchemaChange.between(List.of(ID), List.of(ID, NOTE), List.of()))
                .isEqualTo(new SchemaChange(List.of("The column 'note' is new."), List.of("note"), false));
        assertThat(SchemaChange.between(List.of(ID), List.of(ID, NOTE), List.of("note"))
                        .makesStale())
                .isTrue();
    }

    @Test
    void aNewTypeMayHaveChangedEveryValue() {
        assertThat(SchemaChange.between(List.of(NOTE), List.of(Column.of("note", ColumnType.TEXT, "uuid")), List.of())
                        .makesStale())
                .isTrue();
    }
}
