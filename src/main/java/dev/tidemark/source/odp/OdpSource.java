package dev.tidemark.source.odp;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import dev.tidemark.source.SourceLimits;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** One SAP Gateway, as one user of one client. */
public final class OdpSource implements Source {

    private final String name;
    private final ConnectionSettings settings;
    private final OdpSettings odp;
    private final SourceLimits limits;
    private final Gateway gateway;

    OdpSource(String name, ConnectionSettings settings, OdpSettings odp, SourceLimits limits) {
        this.name = name;
        this.settings = settings;
        this.odp = odp;
        this.limits = limits;
        gateway = new Gateway(name, settings, limits);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String vendor() {
        return "odp";
    }

    @Override
    public ConnectionSettings settings() {
        return settings;
    }

    public OdpSettings odp() {
        return odp;
    }

    SourceLimits limits() {
        return limits;
    }

    Gateway gateway() {
        return gateway;
    }

    /** Names the queue that SAP keeps for this user on a service. Two connections that log in alike share it. */
    public String queueName(String service) {
        GatewayAddress address = gateway.address();
        return String.join(" ", address.root(), address.client(), settings.username(), service)
                .toLowerCase(Locale.ROOT);
    }

    @Override
    public void ping() {
        new ServiceCatalog(this).ping();
    }

    /** SAP's tokens need no clock, so ours stands in. */
    @Override
    public Instant clock() {
        return Instant.now();
    }

    @Override
    public List<Relation> tables() {
        return tables("", Integer.MAX_VALUE);
    }

    @Override
    public List<Relation> tables(String after, int enough) {
        return new ServiceCatalog(this)
                .entitySetsAfter(after, enough).stream()
                        .map(EntitySet::relation)
                        .toList();
    }

    @Override
    public Relation describe(Origin origin) {
        return entitySet(origin, new Cancellation()).relation();
    }

    @Override
    public Snapshot snapshot(Origin origin, Cancellation cancellation) {
        return new OdpSnapshot(this, entitySet(origin, cancellation), cancellation);
    }

    /** Reads the metadata anew, so that a run sees a changed schema. */
    public EntitySet entitySet(Origin origin, Cancellation cancellation) {
        if (!(origin instanceof Origin.EntitySet typed)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "'" + name + "' is an ODP connection. Give service and entitySet, not a table, query or function.");
        }
        List<EntitySet> sets = ServiceMetadata.read(gateway, GatewayAddress.serviceName(typed.service()), cancellation);
        List<String> names = sets.stream().map(EntitySet::name).toList();
        return sets.get(names.indexOf(Names.resolve("entity set", typed.name().strip(), names)));
    }

    @Override
    public void close() {
        gateway.close();
    }
}
