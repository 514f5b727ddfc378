package dev.tidemark.source.postgres;

import static dev.tidemark.problem.ProblemCode.SOURCE_UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.SourceLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotIT extends SourceTest {
    private static final Selection IDS = Selection.of(List.of("id"), List.of());
    private static final Origin ENDLESS = query("SELECT generate_series(1, 1000000000) AS id");

    @BeforeEach
    void createTable() {
        db.execute("""
                DROP TABLE IF EXISTS items, old_items CASCADE;
                CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items VALUES (1), (2);
                CREATE VIEW seen AS TABLE items;
                CREATE MATERIALIZED VIEW kept AS TABLE items;
                CREATE OR REPLACE FUNCTION listed() RETURNS TABLE (id int) STABLE LANGUAGE plpgsql
                    AS 'BEGIN RETURN QUERY TABLE items; END'""");
    }

    @Test
    void seesNothingThatCommitsLater() {
        try (Snapshot snapshot = snapshot(table("items"))) {
            db.execute("INSERT INTO items VALUES (3)");
            assertThat(rows(snapshot, IDS)).containsExactly("1", "2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"items", "seen", "TABLE items"})
    void waitsForARewriteAndSeesItsRows(String name) throws Exception {
        Origin origin = name.contains(" ") ? query(name) : table(name);
        assertThat(rowsBehind("TRUNCATE items; INSERT INTO items VALUES (7)", origin))
                .containsExactly("7");
    }

    @Test
    void waitsForARefreshAndForATableThatIsSwappedIn() throws Exception {
        assertThat(rowsBehind("INSERT INTO items VALUES (3); REFRESH MATERIALIZED VIEW kept", table("kept")))
                .containsExactly("1", "2", "3");
        db.execute("CREATE TABLE new_items (id int)");
        String swap = """
                INSERT INTO new_items VALUES (9);
                ALTER TABLE items RENAME TO old_items; ALTER TABLE new_items RENAME TO items""";
        assertThat(rowsBehind(swap, query("TABLE items"))).containsExactly("9");
    }

    @Test
    void aFunctionThatMeetsARewrittenTableFailsInsteadOfEndingEmpty() {
        try (Snapshot snapshot = snapshot(new Origin.Function("listed"))) {
            db.execute("TRUNCATE items; INSERT INTO items VALUES (1), (2)");
            assertThat(assertProblem(SOURCE_UNAVAILABLE, () -> rows(snapshot, IDS)))
                    .contains("public.items");
        }
    }

    @Test
    void givesUpOnALockInTime() throws SQLException {
        SourceLimits impatient = new SourceLimits(
                LIMITS.connectTimeout(), LIMITS.readTimeout(), Duration.ofMillis(50), LIMITS.maxRowSize());
        try (PostgresSource reader = open(db.settings(), impatient);
                Connection ddl = db.begin("LOCK items")) {
            assertThat(assertProblem(
                            SOURCE_UNAVAILABLE,
                            () -> reader.snapshot(query("SELECT 1"), List.of("items"), new Cancellation())))
                    .contains("lock-timeout");
            ddl.rollback();
        }
    }

    @Test
    void givesUpOnASourceThatFallsSilent() {
        SourceLimits impatient = new SourceLimits(
                LIMITS.connectTimeout(), Duration.ofSeconds(3), LIMITS.lockTimeout(), LIMITS.maxRowSize());
        try (PostgresSource reader = open(db.settings(), impatient);
                Snapshot snapshot = reader.snapshot(query("SELECT 1 AS id FROM pg_sleep(3600)"), new Cancellation())) {
            assertThat(assertProblem(SOURCE_UNAVAILABLE, () -> rows(snapshot, IDS)))
                    .contains("read-timeout");
        }
        await().until(() -> db.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
                == 0);
    }

    @Test
    void aCursorClosedEarlyLeavesTheSnapshotUsable() {
        try (PostgresSnapshot snapshot = snapshot(ENDLESS)) {
            db.execute("INSERT INTO items VALUES (3)");
            for (Selection selection : List.of(IDS, IDS.first(1))) {
                try (RowCursor rows = snapshot.read(selection)) {
                    assertThat(rows.next()).isTrue();
                }
            }
            RowCursor count = snapshot.copy(
                    "SELECT count(*) FROM items", List.of(Column.of("count", ColumnType.INT64, "bigint")));
            assertThat(count.next()).isTrue();
            assertThat(count.text(0)).isEqualTo("2");
        }
    }

    @Test
    void cancellingStopsASilentQueryOnBothSides() {
        Cancellation cancellation = new Cancellation();
        CompletableFuture<String> read = CompletableFuture.supplyAsync(() -> {
            try (Snapshot snapshot = source.snapshot(query("SELECT 1 AS id FROM pg_sleep(600)"), cancellation)) {
                return assertProblem(ProblemCode.INTERRUPTED, () -> rows(snapshot, IDS));
            }
        });
        awaitSessions("wait_event = 'PgSleep'", 1);
        cancellation.cancel();

        assertThat(read).succeedsWithin(Duration.ofSeconds(30));
        awaitSessions("wait_event = 'PgSleep'", 0);
        assertProblem(ProblemCode.INTERRUPTED, () -> source.snapshot(table("items"), cancellation));
        assertThat(rows(table("items"))).hasSize(2);
    }

    @Test
    void aConnectionThatEndsInTheMiddleIsNoEndOfRows() {
        try (Snapshot snapshot = snapshot(ENDLESS);
                RowCursor rows = snapshot.read(IDS)) {
            assertThat(rows.next()).isTrue();
            db.terminateConnections();
            assertProblem(SOURCE_UNAVAILABLE, () -> {
                while (rows.next()) {
                    assertThat(rows.isNull(0)).isFalse();
                }
            });
        }
        assertThat(rows(table("items"))).hasSize(2);
    }

    @Test
    void aSessionThatHasJustEndedIsNotLentAgain() throws SQLException {
        Connection ended = source.dataSource().getConnection();
        db.terminateConnections();
        ended.close();

        assertThat(rows(table("items"))).hasSize(2);
    }

    @Test
    void refusesARowAboveTheLimitAndGoesOn() {
        assertThat(assertProblem(ProblemCode.TOO_LARGE, () -> rows(query("SELECT repeat('x', 9000000)"))))
                .contains("tidemark.source.max-row-size");
        assertThat(rows(table("items"))).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"22P02", "23505", "P0001", "42501", "42601", "42P01", "25006", "0A000", "XX000"})
    void neverRepeatsAMessageThatMayHoldData(String state) {
        db.execute("""
                CREATE OR REPLACE FUNCTION complain(state text) RETURNS int LANGUAGE plpgsql
                AS $$ BEGIN RAISE 'top secret' USING ERRCODE = state; END $$""");
        assertThatThrownBy(() -> rows(query("SELECT complain('" + state + "')")))
                .isInstanceOf(Problem.class)
                .hasNoCause()
                .hasMessageNotContaining("secret");
    }

    @Test
    void tellsABusyPoolFromASourceThatIsDown() {
        ConnectionSettings one = new ConnectionSettings(
                db.url(),
                db.user(),
                db.password(),
                false,
                ConnectionSettings.Install.AUTO,
                ConnectionSettings.Kind.JDBC,
                null,
                1,
                false,
                false,
                null,
                null,
                null,
                Map.of());
        SourceLimits brief = new SourceLimits(
                Duration.ofMillis(600), LIMITS.readTimeout(), LIMITS.lockTimeout(), LIMITS.maxRowSize());
        try (PostgresSource small = open(one, brief)) {
            await().ignoreExceptions().untilAsserted(small::ping);
            try (Snapshot held = small.snapshot(table("items"), new Cancellation())) {
                assertThat(assertProblem(ProblemCode.TOO_MANY_RUNS, small::ping))
                        .contains("pool-size");
                assertThat(rows(held, IDS)).hasSize(2);
            }
            small.ping();
        }
        try (PostgresSource refused = open(ConnectionSettings.jdbc(db.url(), db.user(), "wrong-secret"), LIMITS)) {
            assertThat(assertProblem(SOURCE_UNAVAILABLE, refused::ping))
                    .contains("refused the login")
                    .doesNotContain("wrong-secret");
        }
    }

    @Test
    void readsInUtcAndStillKnowsTheServersZone() {
        db.execute("ALTER DATABASE " + db.name() + " SET timezone = 'Asia/Tokyo'");
        try (PostgresSource reader = open(db.newRole().settings(), LIMITS)) {
            assertThat(reader.defaultZone()).isEqualTo(new PostgresSource.DefaultZone("Asia/Tokyo", true));
            assertThat(rows(query("SELECT timestamptz '2006-08-04 23:00Z'::date")))
                    .containsExactly("\"2006-08-04\"");
            db.execute("ALTER DATABASE " + db.name() + " RESET timezone");
            assertThat(reader.defaultZone().certain()).isFalse();
        }
    }

    /** Starts a read while the statements hold their locks, and commits them once it waits. */
    private List<String> rowsBehind(String statements, Origin origin) throws Exception {
        try (Connection ddl = db.begin(statements)) {
            CompletableFuture<List<String>> read = CompletableFuture.supplyAsync(() -> rows(origin));
            awaitSessions("wait_event_type = 'Lock'", 1);
            ddl.commit();
            return read.get();
        }
    }

    private void awaitSessions(String condition, int count) {
        String sql = "SELECT count(*) FROM pg_stat_activity WHERE datname = ? AND application_name = 'tidemark' AND ";
        await().atMost(Duration.ofSeconds(60)).until(() -> db.number(sql + condition, db.name()) == count);
    }
}
