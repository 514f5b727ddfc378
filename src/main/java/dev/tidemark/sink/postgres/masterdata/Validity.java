package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.postgres.SqlType;
import dev.tidemark.sink.postgres.StoredTable;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The days between which a source row is valid, as SQL. No value, a blank and SAP's 00000000 leave an end open. */
record Validity(
        StoredTable kept, String fromColumn, @Nullable String toColumn) {
    private static final String OPEN = "'^(0{1,14}|0000-00-00.*)?$'";
    private static final String DAY = "'^([0-9]{4}-?(?:0[1-9]|1[0-2])-?(?:0[1-9]|[12][0-9]|3[01]))(?:$|[T 0-9])'";

    String from() {
        return "greatest(" + day(fromColumn) + ", " + MasterTables.FIRST_DAY + ")";
    }

    String to() {
        return toColumn == null ? MasterTables.LAST_DAY : "least(" + day(toColumn) + ", " + MasterTables.LAST_DAY + ")";
    }

    void refuseFaults(WarehouseSession session, SourceRows rows) {
        for (String column : toColumn == null ? List.of(fromColumn) : List.of(fromColumn, toColumn)) {
            if (!isDate(column)) {
                rows.refuse(
                        session,
                        text(column) + " !~ " + OPEN + " AND " + text(column) + " !~ " + DAY,
                        "has no date in '" + column + "'");
            }
        }
        if (toColumn != null) {
            rows.refuse(session, day(toColumn) + " < " + day(fromColumn), "has an interval that ends before it starts");
        }
    }

    private String day(String column) {
        return isDate(column)
                ? SourceRows.column(column) + "::date"
                : "substring(" + text(column) + " FROM " + DAY + ")::date";
    }

    private boolean isDate(String column) {
        return SqlType.of(
                        kept.column(TargetSql.columnName(column)).orElseThrow().type())
                .isDayOrMoment();
    }

    private static String text(String column) {
        return "btrim(" + SourceRows.column(column) + "::text)";
    }
}
