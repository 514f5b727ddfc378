package dev.tidemark.definition.installation;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.MaskKey;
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
public class Installation implements MaskKey {

    /** @param key keys HASH masks; installations with the same one give the same hashes */
    @ConfigurationProperties("tidemark.mask")
    record MaskSettings(@Nullable String key) {
        @Override
        public String toString() {
            return "MaskSettings";
        }
    }

    private final StateHome home;
    private volatile StateHome.Identity identity;
    private final String maskKey;

    Installation(JdbcClient state, StateHome home, MaskSettings settings) {
        this.home = home;
        identity = home.read();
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

    /** Reads the identity again. Returns false if there is something to {@link #settle}. */
    public boolean refresh() {
        StateHome.Identity now = home.read();
        identity = now;
        return now.atHome() && now.current();
    }

    /** Refuses to give out a run number from a state database whose move this instance has not yet taken in. */
    public void requireSettled() {
        StateHome.Identity now = home.read();
        if (!now.atHome() || !now.name().equals(name())) {
            throw ProblemCode.STATE_UNAVAILABLE.because(
                    "The state database has just been restored. Ask again shortly.");
        }
    }

    /**
     * Makes this database the installation's home, in the caller's transaction.
     *
     * @return whether it is a restored or copied one, and took a new name
     */
    public boolean settle() {
        return home.settle();
    }

    @Override
    public Masking masking(Map<String, Mask> masks) {
        return new Masking(masks, maskKey);
    }
}
