package dev.tidemark.torture;

import static org.awaitility.Awaitility.await;

import dev.tidemark.contract.Wire;
import dev.tidemark.support.Api;
import dev.tidemark.support.ServiceProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Two service processes on one state database and one source, each database behind a wire that can be cut. */
final class Cluster implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(5);
    static final Duration TAKEOVER = Duration.ofSeconds(2);

    /** The targets' database, on the source's server. */
    static final String WAREHOUSE = "warehouse";

    final CrashablePostgres source = new CrashablePostgres();
    final CrashablePostgres state = new CrashablePostgres();
    final Wire toSource = new Wire(source.settings());
    final Wire toState = new Wire(state.settings());
    final List<ServiceProcess> services = List.of(service(), service());

    Cluster() throws IOException {
        source.jdbc().sql("CREATE DATABASE " + WAREHOUSE).update();
    }

    static void define(Api api, String entity, String table, String delta) {
        api.put("/entities/" + entity, "{\"connection\":\"source\",\"table\":\"%s\",\"delta\":{%s}}", table, delta)
                .expect(201);
    }

    private ServiceProcess service() {
        return new ServiceProcess()
                .with("spring.datasource.url", toState.settings().url())
                .with("spring.datasource.username", toState.settings().username())
                .with("tidemark.connections.source.url", toSource.settings().url())
                .with(
                        "tidemark.connections.source.username",
                        toSource.settings().username())
                .with("tidemark.connections.source.unbounded-slot", true)
                .with("tidemark.log.takeover-after", TAKEOVER.toMillis() + "ms")
                .with(
                        "tidemark.connections.warehouse.url",
                        toSource.settings().url().replace(CrashablePostgres.DATABASE, WAREHOUSE))
                .with(
                        "tidemark.connections.warehouse.username",
                        toSource.settings().username())
                .with("tidemark.connections.warehouse.target", true)
                // A busy build machine must not use up the time for comparisons.
                .with("tidemark.compare.credit", "1h")
                .with("tidemark.targets.check-interval", "2s")
                .with("tidemark.targets.max-retry-pause", "2s")
                .with("tidemark.targets.takeover-after", "4s")
                .with("springdoc.api-docs.enabled", false)
                .with("tidemark.runs.heartbeat", TAKEOVER.dividedBy(4).toMillis() + "ms")
                .with("tidemark.runs.takeover-after", TAKEOVER.toMillis() + "ms");
    }

    /** Leaves exactly the first so many services running, and gives the first. */
    ServiceProcess keepRunning(int count) {
        services.stream().skip(count).filter(ServiceProcess::isAlive).forEach(ServiceProcess::kill);
        List<ServiceProcess> wanted = services.subList(0, count);
        wanted.stream().filter(service -> !service.isAlive()).forEach(ServiceProcess::launch);
        wanted.forEach(ServiceProcess::awaitHealthy);
        return wanted.get(0);
    }

    /** Waits a moment for a run that has stored part of its rows, and tells whether there is one. */
    boolean catchRunUnderWay() {
        Instant giveUp = Instant.now().plusSeconds(2);
        return await().pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .until(
                        () -> runs("status = 'RUNNING' AND packages > 0") > 0,
                        found -> found || Instant.now().isAfter(giveUp));
    }

    /** Keeps every run from storing this package, until the connection is closed. */
    Connection holdBackPackage(int number) throws SQLException {
        Connection holder = state.connect();
        try (Statement statement = holder.createStatement()) {
            statement.execute("""
                    SELECT pg_advisory_lock(0);
                    CREATE FUNCTION hold_back() RETURNS trigger LANGUAGE plpgsql
                        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(0); RETURN NEW; END';
                    CREATE TRIGGER hold_back BEFORE INSERT ON spill_package
                        FOR EACH ROW WHEN (NEW.number = %d) EXECUTE FUNCTION hold_back()""".formatted(number));
        }
        return holder;
    }

    long runs(String condition) {
        return state.jdbc()
                .sql("SELECT count(*) FROM run WHERE " + condition)
                .query(Long.class)
                .single();
    }

    long lastRun(Feed feed) {
        return state.jdbc()
                .sql("SELECT coalesce(max(number), 0) FROM run WHERE entity = ? AND subscriber = 'tortured'")
                .param(feed.entity())
                .query(Long.class)
                .single();
    }

    /** Those that wait for a person, each with its reason. */
    List<String> stoppedSubscriptions() {
        return state.jdbc()
                .sql(
                        "SELECT concat_ws(' ', entity, subscriber, reinit_reason) FROM subscription WHERE reinit_reason IS NOT NULL")
                .query(String.class)
                .list();
    }

    /** Runs whose packages come from more than one attempt. */
    long runsResumedHalfway() {
        return runs("id IN (SELECT run_id FROM spill_package GROUP BY 1 HAVING min(attempt) < max(attempt))");
    }

    /** The failures that a service could not explain. */
    List<String> incidents() {
        return services.stream()
                .flatMap(service -> service.log().lines())
                .filter(line -> line.contains(": Incident "))
                .toList();
    }

    /** For whoever has to explain a finding. */
    void saveLogs(Path folder) throws IOException {
        Files.createDirectories(folder);
        for (ServiceProcess service : services) {
            // A test that runs alone may never start the second.
            if (Files.exists(service.folder().resolve("service.log"))) {
                Files.writeString(folder.resolve("service-" + services.indexOf(service) + ".log"), service.log());
            }
        }
    }

    @Override
    public void close() throws IOException {
        services.forEach(ServiceProcess::close);
        toSource.close();
        toState.close();
        source.close();
        state.close();
    }
}
