package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.input.Json;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The characteristics' definitions, in the state database. */
@Component
class CharacteristicStore {
    private final JdbcClient state;

    CharacteristicStore(JdbcClient state) {
        this.state = state;
    }

    Optional<Characteristic> find(String name) {
        return state.sql("SELECT definition_json FROM characteristic WHERE name = ?")
                .param(Names.requireValid("characteristic", name))
                .query((row, n) -> Json.read(row.getString(1), Characteristic.class))
                .optional();
    }

    /** @param ifUnknown a path's name is not found; a body's makes the body invalid */
    Characteristic get(String name, ProblemCode ifUnknown) {
        return find(name)
                .orElseThrow(() -> ifUnknown.because("There is no characteristic '" + name
                        + "'. PUT /api/v1/characteristics/" + name + " defines it."));
    }

    List<Characteristic> all() {
        return state.sql("SELECT definition_json FROM characteristic ORDER BY name")
                .query((row, n) -> Json.read(row.getString(1), Characteristic.class))
                .list();
    }

    void save(Characteristic characteristic) {
        state.sql("""
                        INSERT INTO characteristic VALUES (?, ?)
                        ON CONFLICT (name) DO UPDATE SET definition_json = excluded.definition_json
                        """).params(characteristic.name(), Json.write(characteristic)).update();
    }

    boolean delete(String name) {
        try {
            return state.sql("DELETE FROM characteristic WHERE name = ?")
                            .param(Names.requireValid("characteristic", name))
                            .update()
                    == 1;
        } catch (DataIntegrityViolationException e) {
            throw ProblemCode.CONFLICT.because(
                    "Subscriptions still load the characteristic '" + name + "'. DELETE their targets first.");
        }
    }

    /** The sequence lags behind a target's history where the state database is new, or has been restored. */
    long changeRunIdAbove(long taken) {
        return state.sql("""
                        SELECT CASE WHEN next > :taken THEN next ELSE setval('change_run_id', :taken + 1) END
                        FROM nextval('change_run_id') next
                        """).param("taken", taken).query(Long.class).single();
    }
}
