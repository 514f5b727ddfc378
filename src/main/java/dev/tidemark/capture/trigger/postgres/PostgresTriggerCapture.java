package dev.tidemark.capture.trigger.postgres;

import dev.tidemark.capture.CaptureProvider;
import dev.tidemark.capture.CaptureRequest;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Plan;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.Position;
import dev.tidemark.capture.RunType;
import dev.tidemark.capture.RunWriter;
import dev.tidemark.capture.basetable.WatchedTables;
import dev.tidemark.capture.postgres.TablePrivileges;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.capture.trigger.postgres.install.PostgresDbaScript;
import dev.tidemark.capture.trigger.postgres.install.PostgresTriggerPrivileges;
import dev.tidemark.capture.trigger.postgres.position.Inspection;
import dev.tidemark.capture.trigger.postgres.position.PostgresTriggerPosition;
import dev.tidemark.capture.trigger.postgres.position.QuietTables;
import dev.tidemark.capture.trigger.postgres.retention.PostgresHolds;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.postgres.PostgresSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** TRIGGER on PostgreSQL. */
@Component
class PostgresTriggerCapture implements CaptureProvider {

    private final TriggerSettings settings;

    PostgresTriggerCapture(TriggerSettings settings) {
        this.settings = settings;
    }

    @Override
    public boolean serves(Source source, Delta delta) {
        return delta instanceof Delta.Trigger && source instanceof PostgresSource;
    }

    @Override
    public Checked check(CapturedEntity entity, Relation relation) {
        return new PostgresTriggerCheck(source(entity), settings).check(entity, relation);
    }

    @Override
    public Set<RunType> extraRunTypes() {
        return Set.of(RunType.REPEAT);
    }

    @Override
    public boolean canPin() {
        return true;
    }

    @Override
    public Set<Long> unchanged(Source pinned, Map<Long, Position> positions) {
        return QuietTables.among((PostgresSource) pinned, positions);
    }

    @Override
    public Planning plan(CapturedSubscription subscription, CaptureRequest request, @Nullable String memo) {
        try {
            return new PostgresTriggerPlanner(source(subscription.entity()), settings, subscription, request).plan();
        } catch (Problem problem) {
            throw problem.code() == ProblemCode.MISSING_PRIVILEGE
                    ? withGrants(problem, subscription.entity())
                    : problem;
        }
    }

    @Override
    public boolean hasChanges(CapturedSubscription subscription, Position position) {
        PostgresTriggerPosition from = PostgresTriggerPosition.of(position);
        return source(subscription.entity())
                .call(connection ->
                        Inspection.since(connection, subscription, from).differsFrom(from));
    }

    @Override
    public Plan read(CapturedSubscription subscription, CaptureRequest request, Plan plan, RunWriter writer) {
        return new PostgresTriggerReader(source(subscription.entity()), subscription, writer).read(request, plan);
    }

    @Override
    public Footprint maintain(CapturedSubscription subscription, @Nullable Positions positions) {
        return source(subscription.entity())
                .call(connection -> new PostgresLogMaintenance(connection, subscription.source(), settings)
                        .maintain(subscription, positions));
    }

    @Override
    public void release(CapturedSubscription subscription) {
        source(subscription.entity()).call(connection -> {
            new PostgresLogMaintenance(connection, subscription.source(), settings).release(subscription);
            return true;
        });
    }

    @Override
    public void sweep(Source source, List<String> predecessors) {
        if (source instanceof PostgresSource postgres) {
            postgres.call(connection -> {
                new PostgresLogMaintenance(connection, source, settings).sweep(predecessors);
                return true;
            });
        }
    }

    @Override
    public List<Privilege> authorization(CapturedEntity entity) {
        return source(entity)
                .call(connection ->
                        new PostgresTriggerPrivileges(connection, entity.source()).of(WatchedTables.of(entity)));
    }

    @Override
    public String script(CapturedEntity entity, boolean remove) {
        return source(entity).call(connection -> {
            PostgresDbaScript script = new PostgresDbaScript(connection, entity, settings);
            return remove ? script.remove() : script.install();
        });
    }

    @Override
    public List<Registration> registrations(Source source) {
        return source instanceof PostgresSource postgres ? postgres.call(PostgresHolds::registrations) : List.of();
    }

    private Problem withGrants(Problem problem, CapturedEntity entity) {
        List<Privilege> missing = authorization(entity).stream()
                .filter(privilege -> !privilege.held())
                .toList();
        return missing.isEmpty()
                ? problem
                : ProblemCode.MISSING_PRIVILEGE.because(TablePrivileges.explain(missing, entity));
    }

    private static PostgresSource source(CapturedEntity entity) {
        return (PostgresSource) entity.source();
    }
}
