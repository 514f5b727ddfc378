package dev.tidemark.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.ServiceTest;
import dev.tidemark.support.TestPgBouncer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A source and a target behind a pooler that lends a server session for one transaction. */
class PgBouncerIT extends ServiceTest {
    private static final String SETTINGS = """
            SELECT concat_ws(' ', current_setting('IntervalStyle'), current_setting('lock_timeout'),
                             current_setting('transaction_isolation'))""";

    private static final int SESSIONS = 3;

    @BeforeAll
    void giveTheDatabaseOtherDefaults() {
        db.execute("""
                ALTER DATABASE %1$s SET IntervalStyle = 'iso_8601';
                ALTER DATABASE %1$s SET default_transaction_isolation = 'repeatable read'""".formatted(db.name()));
    }

    @Test
    void everyStatementHasOurSettingsAndTheApplicationKeepsItsOwn() throws Exception {
        try (TestPgBouncer bouncer = TestPgBouncer.before(db)) {
            PostgresSource source = (PostgresSource) sources.get(connection(bouncer.settings()));
            inEverySession(bouncer, SETTINGS);

            // From its fifth use on, the driver would name a prepared statement.
            for (int i = 0; i < 4 * SESSIONS; i++) {
                assertThat(source.<List<String>>call(connection -> PostgresSql.strings(connection, SETTINGS)))
                        .containsExactly("postgres 30s read committed");
            }

            assertThat(inEverySession(bouncer, SETTINGS)).containsOnly("iso_8601 0 repeatable read");
            assertThat(inEverySession(bouncer, "SELECT count(*) FROM pg_prepared_statements"))
                    .containsOnly("0");
        }
    }

    @Test
    @Tag("slow")
    void triggersAndAMirrorWork() throws Exception {
        db.execute(
                "CREATE TABLE waits (id int PRIMARY KEY, took interval); INSERT INTO waits VALUES (1, '1 day'), (2, '2 days')");
        try (TestPgBouncer bouncer = TestPgBouncer.before(db)) {
            String pooled = connection(bouncer.settings().asTarget());
            inEverySession(bouncer, SETTINGS);
            String entity = unique("waits");
            api.put("/entities/" + entity, """
                    {"connection":"%s","table":"waits","delta":{"method":"TRIGGER"}}""", pooled).expect(201);
            Replica reader = new Replica(api, entity, "reader", "id");
            String mirrored = "/subscriptions/" + entity + "/mirror";
            api.put(mirrored, "{}").expect(201);
            api.put(mirrored + "/target", """
                    {"kind":"TABLE","connection":"%s","table":"copied"}""", pooled).expect(201);
            reader.sync();
            api.post(mirrored + "/runs").expect(201);

            db.execute("DELETE FROM waits WHERE id = 1; UPDATE waits SET took = '3 days'");
            reader.sync();
            api.post(mirrored + "/runs").expect(201);
            api.post(mirrored + "/target/apply").expect(200);

            assertThat(reader.rows()).hasToString("[{\"id\":2,\"took\":\"3 days\"}]");
            assertThat(db.strings("SELECT id || ' ' || took FROM copied")).containsExactly("2 P3D");
            assertThat(inEverySession(bouncer, SETTINGS)).containsOnly("iso_8601 0 repeatable read");
            api.delete(reader.path()).expect(200);
            api.delete(mirrored + "?force=true").expect(200);
        }
    }

    /** Transactions that are open together make the pooler open that many sessions. */
    private static List<String> inEverySession(TestPgBouncer bouncer, String query) throws SQLException {
        List<Connection> clients = new ArrayList<>();
        List<String> answers = new ArrayList<>();
        for (int i = 0; i < SESSIONS; i++) {
            Connection client = bouncer.connect();
            clients.add(client);
            client.setAutoCommit(false);
            answers.addAll(PostgresSql.strings(client, query));
        }
        for (Connection client : clients) {
            client.commit();
            client.close();
        }
        return answers;
    }
}
