package dev.tidemark.sink.postgres;

import dev.tidemark.sink.Ancestry;
import dev.tidemark.sink.SinkContract;
import java.time.Duration;
import java.util.List;

/** The contract for a sink in PostgreSQL, where each feed has a schema of its own name. */
public abstract class PostgresSinkContract extends SinkContract {
    /** The name of the table that has the rows. */
    protected abstract String table(Feed feed);

    @Override
    protected final void drop(Feed feed) {
        dwh.execute("DROP TABLE " + table(feed) + " CASCADE");
    }

    @Override
    protected final void constrain(Feed feed) {
        dwh.execute("ALTER TABLE " + table(feed) + " ADD CHECK (v <> 'refused')");
    }

    @Override
    protected final void writtenBy(Feed feed, Ancestry other, long run, Duration ago) {
        dwh.execute("""
                BEGIN;
                UPDATE %1$s.tidemark_applied SET run = %3$d, owner = regexp_replace(owner, '^[^ ]+', '%2$s');
                INSERT INTO %1$s.tidemark_heartbeats
                SELECT DISTINCT table_name, '%2$s', '{%4$s}'::text[], now() - interval '%5$s' FROM %1$s.tidemark_heartbeats
                ON CONFLICT (table_name, installation) DO UPDATE SET seen_at = excluded.seen_at;
                COMMIT
                """.formatted(feed.name, other.installation(), run, String.join(",", other.predecessors()), ago));
    }

    @Override
    protected final List<String> storedValues(Feed feed) {
        return dwh.strings("SELECT v FROM " + table(feed) + " WHERE v IS NOT NULL");
    }
}
