package dev.tidemark.definition.installation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.TestDatabase;
import java.util.Optional;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StateHomeIT {
    private static final String RESTARTED =
            "UPDATE installation SET server_started = '2001-01-01', home = split_part(home, '/', 1) || '/' || pg_current_xact_id()::xid";
    private static final TestDatabase ORIGINAL = TestDatabase.create();

    @BeforeAll
    static void migrate() {
        Flyway.configure().dataSource(ORIGINAL.dataSource()).load().migrate();
    }

    @BeforeEach
    void moveIn() {
        ORIGINAL.execute("UPDATE installation SET home = NULL, addresses = '{}'");
        assertThat(home(ORIGINAL, "first").settle()).isFalse();
    }

    @AfterAll
    static void drop() {
        ORIGINAL.close();
    }

    @Test
    void upkeepAFailoverAndANewHostNameAreNoMove() {
        ORIGINAL.execute("VACUUM (FULL, FREEZE) installation");
        assertThat(home(ORIGINAL, "first").read().atHome()).isTrue();
        assertThat(home(ORIGINAL, "alias").settle()).isFalse();

        ORIGINAL.execute(RESTARTED);

        assertThat(home(ORIGINAL, "first").read().atHome()).isTrue();
        assertThat(home(ORIGINAL, "alias").settle()).isFalse();
    }

    @Test
    void aRestoredDumpIsAMove() {
        ORIGINAL.execute("WITH dump AS (DELETE FROM installation RETURNING *) INSERT INTO installation TABLE dump");
        assertMoved(home(ORIGINAL, "first"));
    }

    @Test
    void aClonedDatabaseIsAMove() {
        try (TestDatabase clone = TestDatabase.create("TEMPLATE " + ORIGINAL.name())) {
            assertMoved(home(clone, "first"));
        }
    }

    @Test
    void anotherServerAtAnotherAddressIsAMove() {
        ORIGINAL.execute(RESTARTED);
        assertMoved(home(ORIGINAL, "copy"));
    }

    private static void assertMoved(StateHome home) {
        String before = home.read().name();
        assertThat(home.read().atHome()).isFalse();

        assertThat(home.settle()).isTrue();

        assertThat(home.read().name()).isNotEqualTo(before);
        assertThat(home.read().predecessors()).endsWith(before);
        assertThat(home.settle()).as("settled once").isFalse();
    }

    private static StateHome home(TestDatabase database, String address) {
        return new StateHome(database.jdbc(), null, Optional.of(new StateAddress(address)));
    }
}
