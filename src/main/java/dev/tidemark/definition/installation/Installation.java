package dev.tidemark.definition.installation;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Masking;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** What all instances on one state database share. */
@Component
@DependsOnDatabaseInitialization
public class Installation {

    /** @param key keys HASH masks; installations with the same one give the same hashes */
    @ConfigurationProperties("tidemark.mask")
    record MaskSettings(@Nullable String key) {
        @Override
        public String toString() {
            return "MaskSettings";
        }
    }

    /** @param predecessors the names of the installations that this one is a copy of */
    private record Identity(String name, List<String> predecessors, boolean atHome) {}

    private static final String DATABASE = "(SELECT oid FROM pg_database WHERE datname = current_database())";

    /** Whether the row is still in the database, and from the transaction, that wrote it. */
    private static final String AT_HOME = "home IS NOT DISTINCT FROM " + DATABASE + " || '/' || xmin";

    private static final String NEW_HOME = DATABASE + " || '/' || pg_current_xact_id()::xid";

    private final JdbcClient state;
    private volatile Identity identity;
    private final String maskKey;

    Installation(JdbcClient state, MaskSettings settings) {
        this.state = state;
        identity = read(state);
        String configured = Objects.requireNonNullElse(settings.key(), "").strip();
        maskKey = configured.isEmpty()
                ? state.sql("SELECT secret FROM installation")
                        .query(String.class)
                        .single()
                : configured;
    }

    /** Tells this installation from others in the sources and targets that they share. */
    public String name() {
        return identity.name();
    }

    /** The names that this state database had before it was restored or copied. Their owners may be alive. */
    public List<String> predecessors() {
        return identity.predecessors();
    }

    /** Reads the identity again. Returns false if the state database has moved, and has not been settled since. */
    public boolean refresh() {
        identity = read(state);
        return identity.atHome();
    }

    /** Refuses to give out a run number from a state database whose move this instance has not yet taken in. */
    public void requireSettled() {
        Identity now = read(state);
        if (!now.atHome() || !now.name().equals(name())) {
            throw ProblemCode.STATE_UNAVAILABLE.because(
                    "The state database has just been restored. Ask again shortly.");
        }
    }

    /**
     * Makes this database the installation's home, in the caller's transaction. Runs are numbered from the clock's
     * milliseconds on, which no earlier count can have reached.
     *
     * @return whether it took a new name; false for a first start, and for a move that an operator vouches for
     */
    public boolean settle() {
        state.sql("UPDATE installation SET home = " + NEW_HOME + " WHERE home IS NULL")
                .update();
        return state.sql("""
                UPDATE installation
                SET home = %s,
                    predecessors = predecessors || name,
                    name = left(replace(gen_random_uuid()::text, '-', ''), 12),
                    first_run = extract(epoch FROM now()) * 1000
                WHERE NOT (%s)""".formatted(NEW_HOME, AT_HOME)).update() > 0;
    }

    private static Identity read(JdbcClient state) {
        return state.sql("SELECT name, predecessors, " + AT_HOME + " FROM installation")
                .query((row, index) -> new Identity(
                        row.getString(1), List.of((String[]) row.getArray(2).getArray()), row.getBoolean(3)))
                .single();
    }

    public Masking masking(Map<String, Mask> masks) {
        return new Masking(masks, maskKey);
    }
}
