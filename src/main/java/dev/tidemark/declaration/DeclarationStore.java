package dev.tidemark.declaration;

import java.sql.Statement;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The declarations as they were last applied. */
@Repository
class DeclarationStore {
    /** @param gone whether it has left the settings since, and was paused for that */
    record Applied(Declaration.Kind kind, String name, String bodyJson, boolean gone) {}

    private static final String LOCK_KEY = "(hashtext('tidemark.declarations'), 0)";

    private final JdbcClient state;
    private final DataSource pool;

    DeclarationStore(JdbcClient state, DataSource pool) {
        this.state = state;
        this.pool = pool;
    }

    List<Applied> all() {
        return state.sql("SELECT kind, name, body_json, gone FROM declaration")
                .query(Applied.class)
                .list();
    }

    void save(Applied applied) {
        state.sql("""
                INSERT INTO declaration VALUES (?, ?, ?, ?)
                ON CONFLICT (kind, name) DO UPDATE SET body_json = excluded.body_json, gone = excluded.gone""")
                .params(applied.kind().name(), applied.name(), applied.bodyJson(), applied.gone())
                .update();
    }

    /** Lets one instance at a time do the work. The lock is a session's, since the work has transactions of its own. */
    void exclusively(Runnable work) {
        new JdbcTemplate(pool).execute((ConnectionCallback<Boolean>) session -> {
            try (Statement statement = session.createStatement()) {
                statement.execute("SELECT pg_advisory_lock" + LOCK_KEY);
                try {
                    work.run();
                } finally {
                    statement.execute("SELECT pg_advisory_unlock" + LOCK_KEY);
                }
            }
            return true;
        });
    }
}
