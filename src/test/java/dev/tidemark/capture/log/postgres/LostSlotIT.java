package dev.tidemark.capture.log.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.trigger.HealingAssertions;
import dev.tidemark.contract.TestSource;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.support.Replica;
import dev.tidemark.support.ServiceProcess;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** The ways in which a server itself takes a slot away. They concern all of a server, so this has its own. */
@Tag("slow")
class LostSlotIT extends LogTestBase {
    private final int port = ServiceProcess.freePort();
    private EmbeddedPostgres server;

    @TempDir
    private Path folder;

    @Test
    void aSlotThatFellTooFarBehindAndAFailoverWithoutItHeal() throws IOException, SQLException {
        start();
        try {
            run("CREATE SCHEMA " + name + ";" + here(TABLE));
            String own = connection(
                    ConnectionSettings.jdbc("jdbc:postgresql://127.0.0.1:" + port + "/postgres", "postgres", "unused"));
            put(name, own, ON_TABLE).expect(201);
            Replica replica = loaded("reader", ALL);

            STATE.execute(
                    "UPDATE journal SET holder = gen_random_uuid(), lease_until = 'infinity' WHERE connection = ?",
                    own);
            await().until(() -> finds("SELECT FROM pg_replication_slots WHERE NOT active"));
            run(here("DELETE FROM $.t WHERE id = 1"));
            await().until(() -> {
                run("SELECT pg_logical_emit_message(true, 'filler', ''), pg_switch_wal()");
                run("CHECKPOINT");
                return finds("SELECT FROM pg_replication_slots WHERE wal_status = 'lost'");
            });
            STATE.execute("UPDATE journal SET lease_until = now() WHERE connection = ?", own);
            HealingAssertions.assertLoadsAgain(api, replica, "max_slot_wal_keep_size");
            assertThat(replica.size()).isEqualTo(2);

            failOver();
            run(here("DELETE FROM $.t WHERE id = 2"));
            // Runs fail until the pool has dropped its connections to the old server.
            await().until(() -> api.post(replica.path() + "/delta").status() == 200);
            HealingAssertions.assertLoadsAgain(api, replica, "failed over");
            assertThat(replica.size()).isEqualTo(1);

            run(here("DELETE FROM $.t WHERE id = 3"));
            assertThat(sync(replica)).containsExactly("D3");
        } finally {
            dropSubscriptions();
            server.close();
        }
    }

    /** Leaves what a promoted standby has: the same data on a new timeline, and no slot. */
    private void failOver() throws IOException, SQLException {
        server.close();
        FileSystemUtils.deleteRecursively(folder.resolve("data/pg_replslot"));
        Files.createDirectory(folder.resolve("data/pg_replslot"));
        Files.createFile(folder.resolve("data/standby.signal"));
        start();
        run("SELECT pg_promote()");
    }

    private void start() throws IOException {
        server = EmbeddedPostgres.builder()
                .setPort(port)
                .setDataDirectory(folder.resolve("data"))
                .setCleanDataDirectory(false)
                .setServerConfig("wal_level", "logical")
                .setServerConfig("max_slot_wal_keep_size", "32MB")
                .setPGStartupWait(Duration.ofMinutes(2))
                .start();
    }

    private void run(String statements) throws SQLException {
        try (Connection dba = server.getPostgresDatabase().getConnection()) {
            TestSource.execute(dba, statements);
        }
    }

    private boolean finds(String query) throws SQLException {
        try (Connection dba = server.getPostgresDatabase().getConnection()) {
            return Statements.exists(dba, query);
        }
    }
}
