package dev.tidemark.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.sink.TargetTest;
import dev.tidemark.support.TestDatabase;
import dev.tidemark.support.TestPgBouncer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Behind PgBouncer each transaction may get another server session, which the application uses too. */
@Tag("slow")
class PooledTargetIT extends TargetTest {
    @Test
    void everyTransactionBringsItsSettingsAndLeavesNothing() throws IOException, SQLException {
        TestDatabase pooled = newDatabase();
        pooled.execute("ALTER DATABASE " + pooled.name() + " SET TimeZone = 'Asia/Tokyo'");
        pooled.execute("ALTER DATABASE " + pooled.name() + " SET array_nulls = off");
        pooled.execute("CREATE TABLE t (id int PRIMARY KEY, at timestamptz, tags text[])");
        try (TestPgBouncer bouncer = TestPgBouncer.before(pooled)) {
            Feed feed = feed("id int PRIMARY KEY, at timestamp, tags text[]");
            feed.putTarget(
                            "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"t\"}",
                            connection(bouncer.settings().asTarget()))
                    .expect(201);
            for (int id = 1; id <= 6; id++) {
                feed.change("INSERT INTO %s VALUES (" + id + ", '2020-01-01 00:00', '{NULL}')")
                        .load();
            }

            assertThat(pooled.number("SELECT count(*) FROM t WHERE at = '2020-01-01 00:00Z' AND tags[1] IS NULL"))
                    .isEqualTo(6);
            try (Connection application = bouncer.connect();
                    Statement statement = application.createStatement()) {
                for (int turn = 0; turn < 6; turn++) {
                    ResultSet seen = statement.executeQuery(
                            "SELECT current_setting('array_nulls') || ' ' || current_setting('lock_timeout')");
                    assertThat(seen.next()).isTrue();
                    assertThat(seen.getString(1)).isEqualTo("off 0");
                }
            }
        }
    }
}
