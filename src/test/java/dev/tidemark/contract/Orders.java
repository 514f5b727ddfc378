package dev.tidemark.contract;

import java.time.LocalDate;
import java.util.List;
import java.util.stream.LongStream;

/** A table whose every write also sets a number, a day and a timestamp, so that any delta method can follow it. */
public final class Orders {
    private static final LocalDate FIRST_DAY = LocalDate.of(2006, 1, 1);

    private final TestSource source;
    private final String name;
    private int writes;

    Orders(TestSource source, String name) {
        this.source = source;
        this.name = name;
        source.execute(source.spelled("""
                CREATE TABLE %s (
                    id bigint NOT NULL PRIMARY KEY, region varchar(10), amount int, note varchar(400),
                    seq bigint NOT NULL, changed_on date NOT NULL, changed_at %s NOT NULL)""".formatted(name, source.instantType())));
    }

    /** The name of the table, and of its entity. */
    public String name() {
        return name;
    }

    /** Each write takes a day of its own. This is the last one's. */
    public LocalDate today() {
        return FIRST_DAY.plusDays(writes);
    }

    /** Rows with the amount 10, in the region "north" where their id is odd, else "south". */
    public void insert(long first, long last) {
        source.insert(name, rows(first, last));
    }

    public String insertion(long first, long last) {
        return source.spelled("INSERT INTO " + name + " VALUES " + String.join(", ", rows(first, last)));
    }

    private List<String> rows(long first, long last) {
        writes++;
        String row =
                "(%d, '%s', 10, '" + "n".repeat(300) + "', " + writes + ", '" + today() + "', CURRENT_TIMESTAMP(6))";
        return LongStream.rangeClosed(first, last)
                .mapToObj(id -> row.formatted(id, id % 2 == 1 ? "north" : "south"))
                .toList();
    }

    public void update(String assignments, String condition) {
        writes++;
        source.execute(source.spelled(
                "UPDATE %s SET %s, seq = %d, changed_on = '%s', changed_at = CURRENT_TIMESTAMP(6) WHERE %s"
                        .formatted(name, assignments, writes, today(), condition)));
    }

    public void delete(String condition) {
        source.execute(source.spelled("DELETE FROM " + name + " WHERE " + condition));
    }
}
