package dev.tidemark.definition.installation;

import java.util.List;
import java.util.Optional;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * Tells whether the state database is still the one that this installation has lived in.
 *
 * <p>A restored dump has its row from another transaction, and a cloned database has another oid. A copy of the
 * server's files has neither, but it answers at a new address and from a new server process. Either of those alone is
 * innocent: a failover or a restart keeps the address, and a new host name keeps the process.
 */
@Repository
@DependsOnDatabaseInitialization
class StateHome {
    /**
     * @param predecessors the names of the installations that this one is a copy of
     * @param atHome false in a copy that has not taken a new name yet
     * @param current whether the row knows this address and this server process
     */
    record Identity(String name, List<String> predecessors, boolean atHome, boolean current) {}

    private static final String DATABASE = "(SELECT oid FROM pg_database WHERE datname = current_database())";
    private static final String KNOWN_ADDRESS = ":address = ANY (addresses)";
    private static final String KNOWN_SERVER = "server_started = pg_postmaster_start_time()";
    private static final String AT_HOME =
            "(home = %s || '/' || xmin AND (%s OR %s))".formatted(DATABASE, KNOWN_ADDRESS, KNOWN_SERVER);
    private static final String MOVE_IN =
            "home = %s || '/' || pg_current_xact_id()::xid, server_started = pg_postmaster_start_time()"
                    .formatted(DATABASE);

    private final JdbcClient state;
    private final String address;

    StateHome(JdbcClient state, JdbcConnectionDetails database, Optional<StateAddress> given) {
        this.state = state;
        address = given.map(StateAddress::value)
                .orElseGet(() -> database.getJdbcUrl().split("\\?")[0]);
    }

    Identity read() {
        return state.sql("SELECT name, predecessors, %s, %s AND %s FROM installation"
                        .formatted(AT_HOME, KNOWN_ADDRESS, KNOWN_SERVER))
                .param("address", address)
                .query((row, index) -> new Identity(
                        row.getString(1),
                        List.of((String[]) row.getArray(2).getArray()),
                        row.getBoolean(3),
                        row.getBoolean(4)))
                .single();
    }

    /** Returns whether it took a new name. A copy counts its runs from the clock's milliseconds, which no earlier count has reached. */
    boolean settle() {
        // Of several instances that start at once, only the first may find that the database has moved.
        state.sql("SELECT name FROM installation FOR UPDATE")
                .query(String.class)
                .single();
        int stayed = state.sql("""
                UPDATE installation SET %s, addresses = array_remove(addresses, :address) || :address::text
                WHERE home IS NULL OR %s""".formatted(MOVE_IN, AT_HOME))
                .param("address", address)
                .update();
        if (stayed == 0) {
            state.sql("""
                UPDATE installation
                SET %s,
                    addresses = ARRAY[:address],
                    predecessors = predecessors || name,
                    name = left(replace(gen_random_uuid()::text, '-', ''), 12),
                    first_run = extract(epoch FROM now()) * 1000""".formatted(MOVE_IN)).param("address", address).update();
        }
        return stayed == 0;
    }
}
