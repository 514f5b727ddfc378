package dev.tidemark.sink.postgres.staging;

import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Optional;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The areas' definitions, in the state database. */
@Component
class StagingAreaStore {
    private static final String SELECT = "SELECT name, connection, schema_name AS schema FROM staging_area ";

    private final JdbcClient state;

    StagingAreaStore(JdbcClient state) {
        this.state = state;
    }

    static Problem unknown(ProblemCode code, String name) {
        return code.because(
                "There is no staging area '" + name + "'. PUT /api/v1/staging-areas/" + name + " defines it.");
    }

    Optional<StagingArea> find(String name) {
        return state.sql(SELECT + "WHERE name = ?")
                .param(Names.requireValid("staging area", name))
                .query(StagingArea.class)
                .optional();
    }

    List<StagingArea> all() {
        return state.sql(SELECT + "ORDER BY name").query(StagingArea.class).list();
    }

    /** False if that would move an area that has tables. */
    boolean save(StagingArea area) {
        try {
            return state.sql("""
                            INSERT INTO staging_area AS a VALUES (?, ?, ?)
                            ON CONFLICT (name) DO UPDATE SET connection = excluded.connection, schema_name = excluded.schema_name
                            WHERE a = excluded OR NOT EXISTS (SELECT FROM target WHERE area = a.name)
                            """)
                            .params(area.name(), area.connection(), area.schema())
                            .update()
                    == 1;
        } catch (DuplicateKeyException e) {
            throw ProblemCode.CONFLICT.because("Another staging area has the schema '" + area.schema() + "' of '"
                    + area.connection() + "'. Each needs its own.");
        }
    }

    boolean delete(String name) {
        try {
            return state.sql("DELETE FROM staging_area WHERE name = ?")
                            .param(Names.requireValid("staging area", name))
                            .update()
                    == 1;
        } catch (DataIntegrityViolationException e) {
            throw ProblemCode.CONFLICT.because(
                    "Subscriptions still stage into the area '" + name + "'. DELETE their targets first.");
        }
    }
}
