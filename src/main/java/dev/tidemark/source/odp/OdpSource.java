package dev.tidemark.source.odp;

import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import dev.tidemark.source.SourceLimits;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** One SAP Gateway, as one user of one client. */
public final class OdpSource implements Source {
    private static final String CATALOG = "/IWFND/CATALOGSERVICE;v=2";
    private static final String SERVICE_NAME = "TechnicalServiceName";
    private static final int MOST_SERVICES_LISTED = 50;
    private static final EntitySet SERVICES = new EntitySet(
            CATALOG,
            "ServiceCollection",
            List.of(Column.of(SERVICE_NAME, ColumnType.TEXT, "Edm.String")),
            List.of(),
            Map.of(),
            null);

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

    public Gateway gateway() {
        return gateway;
    }

    /** A Gateway that has no catalogue, or keeps this user out of it, has answered all the same. */
    @Override
    public void ping() {
        try {
            gateway.ask(CATALOG, "", Options.JSON, new Cancellation()).close();
        } catch (Problem problem) {
            if (!isOutOfBounds(problem)) {
                throw problem;
            }
        }
    }

    private static boolean isOutOfBounds(Problem problem) {
        return problem.code() == ProblemCode.INVALID_DEFINITION || problem.code() == ProblemCode.MISSING_PRIVILEGE;
    }

    /** SAP's tokens need no clock, so ours stands in. */
    @Override
    public Instant clock() {
        return Instant.now();
    }

    /** A system has thousands of services, and each costs a request. Those for ODP are in the customer's name range. */
    @Override
    public List<Relation> tables() {
        Set<String> services = new TreeSet<>();
        try (FeedReader catalog = new FeedReader(
                this,
                SERVICES,
                List.of(SERVICE_NAME),
                FeedReader.Request.untracked(Options.JSON),
                new Cancellation())) {
            while (services.size() < MOST_SERVICES_LISTED && catalog.next() != null) {
                String service = String.valueOf(catalog.row().text(0));
                if (service.matches("[YZ]\\w+")) {
                    services.add(service);
                }
            }
        }
        return services.stream()
                .flatMap(this::readableSets)
                .map(EntitySet::relation)
                .toList();
    }

    private Stream<EntitySet> readableSets(String service) {
        try {
            return Metadata.read(gateway, service, new Cancellation()).stream();
        } catch (Problem problem) {
            if (isOutOfBounds(problem)) {
                return Stream.empty();
            }
            throw problem;
        }
    }

    @Override
    public Relation describe(Origin origin) {
        return entitySet(origin, new Cancellation()).relation();
    }

    @Override
    public Snapshot snapshot(Origin origin, Cancellation cancellation) {
        return new OdpSnapshot(this, entitySet(origin, cancellation), cancellation);
    }

    /** From fresh metadata, so that a run sees a changed schema. */
    public EntitySet entitySet(Origin origin, Cancellation cancellation) {
        if (!(origin instanceof Origin.EntitySet typed)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "'" + name + "' is an ODP connection. Give service and entitySet, not a table, query or function.");
        }
        List<EntitySet> sets = Metadata.read(gateway, Address.serviceName(typed.service()), cancellation);
        List<String> names = sets.stream().map(EntitySet::name).toList();
        return sets.get(names.indexOf(Names.resolve("entity set", typed.name().strip(), names)));
    }

    @Override
    public void close() {
        gateway.close();
    }
}
