package dev.tidemark.source;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.stereotype.Service;

/** The configured connections, by name. */
@Service
public class Sources implements DisposableBean {
    private final List<Vendor> vendors;
    private final Map<String, Source> byName = new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);

    @ConfigurationProperties("tidemark")
    record Configured(@DefaultValue Map<String, ConnectionSettings> connections) {}

    Sources(List<Vendor> vendors, Configured configured) {
        this.vendors = vendors;
        configured.connections().forEach(this::add);
    }

    /** Adds or replaces a connection. No route calls this, so that no URL or password crosses the API. */
    public final Source add(String name, ConnectionSettings settings) {
        Names.requireValid("connection", name);
        if (settings.poolSize() < 1) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "tidemark.connections." + name + ".pool-size must be 1 or more.");
        }
        Vendor vendor = vendors.stream()
                .filter(candidate -> !settings.url().isEmpty() && candidate.serves(settings))
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("tidemark.connections." + name
                        + ".url must be a JDBC URL such as jdbc:postgresql://host/shop, or .kind must be ODP."));
        Source source = vendor.open(name, settings);
        Optional.ofNullable(byName.put(name, source)).ifPresent(Source::close);
        return source;
    }

    public void remove(String name) {
        Optional.ofNullable(byName.remove(name)).ifPresent(Source::close);
    }

    public List<Source> all() {
        return List.copyOf(byName.values());
    }

    public Optional<Source> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** The connection that a definition names. */
    public Source get(String name) {
        return find(name)
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("There is no connection '" + name
                        + "'. Choose from " + byName.keySet() + ", or configure it under tidemark.connections."));
    }

    @Override
    public void destroy() {
        byName.values().forEach(Source::close);
    }
}
