package dev.tidemark.sink.postgres;

import dev.tidemark.definition.installation.Installation;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Ancestry;
import dev.tidemark.sink.TargetSettings;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import dev.tidemark.source.jdbc.JdbcSource;
import java.time.Clock;
import org.springframework.stereotype.Service;

/** The connections that targets may write to. */
@Service
public class Warehouses {
    private final Sources sources;
    private final TargetSettings settings;
    private final Installation installation;
    private final Clock clock;

    Warehouses(Sources sources, TargetSettings settings, Installation installation, Clock clock) {
        this.sources = sources;
        this.settings = settings;
        this.installation = installation;
        this.clock = clock;
    }

    /** False for a connection that has left the configuration, or is no longer marked as a target. */
    public boolean has(String connection) {
        return sources.find(connection)
                .filter(source -> source.settings().target())
                .isPresent();
    }

    public Warehouse get(String connection) {
        Source source = sources.get(connection);
        if (!(source instanceof JdbcSource jdbc) || !source.vendor().equals("postgresql")) {
            throw ProblemCode.INVALID_DEFINITION.because("A target must be a PostgreSQL connection, and '"
                    + source.name() + "' is " + source.vendor() + ".");
        }
        if (!source.settings().target()) {
            throw ProblemCode.INVALID_DEFINITION.because("The connection '" + source.name()
                    + "' is not marked as a target. Set tidemark.connections." + source.name() + ".target=true.");
        }
        return new Warehouse(jdbc, settings, new Ancestry(installation.name(), installation.predecessors()), clock);
    }
}
