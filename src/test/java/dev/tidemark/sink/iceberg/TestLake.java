package dev.tidemark.sink.iceberg;

import dev.tidemark.sink.iceberg.files.TableEdit;
import dev.tidemark.sink.iceberg.lake.Lake;
import dev.tidemark.sink.iceberg.lake.StagedTable;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.awaitility.Awaitility;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** Reads and tampers with the tables of a lake, each of which is in the namespace {@code shop}. */
record TestLake(Lake lake) {
    static TableIdentifier name(String table) {
        return TableIdentifier.of("shop", table);
    }

    String definition(String table, String more) {
        return "{\"kind\":\"ICEBERG\",\"connection\":\"%s\",\"table\":\"shop.%s\"%s}"
                .formatted(lake.name(), table, more.isEmpty() ? "" : "," + more);
    }

    /** Commits through it go straight to the catalog, as those of another engine do. */
    void change(String table, Consumer<Table> change) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .ignoreException(CommitFailedException.class)
                .until(() -> {
                    StagedTable staged = staged(table);
                    change.accept(staged.table());
                    lake.catalog().publish(List.of(staged));
                    return true;
                });
    }

    Table table(String table) {
        return staged(table).table();
    }

    /** The rows in the order of their text, each with spaces between its values and a dash for NULL. */
    List<String> rows(String table, String... columns) {
        Table current = table(table);
        Schema selected = new Schema(
                Stream.of(columns).map(current.schema().asStruct()::field).toList());
        List<String> rows = new ArrayList<>();
        try (TableEdit edit = new TableEdit(current, false, List.of())) {
            edit.stored()
                    .forEach(file -> file.read(
                            selected,
                            (row, position) -> rows.add(IntStream.range(0, columns.length)
                                    .mapToObj(at -> Objects.toString(row.get(at, Object.class), "-"))
                                    .collect(Collectors.joining(" ")))));
        }
        return rows.stream().sorted().toList();
    }

    /** The values of a column in every Parquet file in the table's folder, as DuckDB reads them. */
    List<String> storedValues(String table, String column) {
        SingleConnectionDataSource duck = new SingleConnectionDataSource("jdbc:duckdb:", true);
        try {
            return JdbcClient.create(duck)
                    .sql(
                            "SELECT %1$s::text FROM read_parquet('%2$s/data/*.parquet', union_by_name = true) WHERE %1$s IS NOT NULL"
                                    .formatted(column, folder(table)))
                    .query(String.class)
                    .list();
        } finally {
            duck.destroy();
        }
    }

    Path folder(String table) {
        return Path.of(URI.create(table(table).location()));
    }

    long total(String table, String what) {
        return Long.parseLong(table(table).currentSnapshot().summary().get("total-" + what));
    }

    private StagedTable staged(String table) {
        return new StagedTable(name(table), lake.catalog().tables().loadTable(name(table)), lake.io());
    }
}
