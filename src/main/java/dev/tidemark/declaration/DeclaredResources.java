package dev.tidemark.declaration;

import dev.tidemark.definition.entity.Definition;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.subscription.InitMode;
import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.lifecycle.SubscriptionControls;
import dev.tidemark.engine.lifecycle.SubscriptionRegistration;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.replication.Replications;
import dev.tidemark.replication.plan.ReplicationDefinition;
import dev.tidemark.replication.state.ReplicationStore;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.Targets;
import dev.tidemark.sink.postgres.masterdata.CharacteristicDefinition;
import dev.tidemark.sink.postgres.masterdata.Characteristics;
import dev.tidemark.sink.postgres.staging.StagingAreas;
import java.time.Duration;
import org.springframework.stereotype.Component;

/** Does for a declaration what the API's calls would do. */
@Component
class DeclaredResources {
    private final Entities entities;
    private final StagingAreas areas;
    private final Characteristics characteristics;
    private final Subscriptions subscriptions;
    private final SubscriptionRegistration registration;
    private final SubscriptionControls controls;
    private final Healing healing;
    private final Targets targets;
    private final Replications replications;
    private final ReplicationStore replicationStore;

    DeclaredResources(
            Entities entities,
            StagingAreas areas,
            Characteristics characteristics,
            Subscriptions subscriptions,
            SubscriptionRegistration registration,
            SubscriptionControls controls,
            Healing healing,
            Targets targets,
            Replications replications,
            ReplicationStore replicationStore) {
        this.entities = entities;
        this.areas = areas;
        this.characteristics = characteristics;
        this.subscriptions = subscriptions;
        this.registration = registration;
        this.controls = controls;
        this.healing = healing;
        this.targets = targets;
        this.replications = replications;
        this.replicationStore = replicationStore;
    }

    void put(Declaration declared) {
        String name = declared.name();
        Object body = declared.body();
        switch (declared.kind()) {
            case ENTITY -> entities.define(name, (Definition) body);
            case STAGING_AREA -> putArea(name, (Declaration.StagingAreaBody) body);
            case CHARACTERISTIC -> characteristics.define(name, (CharacteristicDefinition) body);
            case SUBSCRIPTION -> putSubscription(Declaration.subscriptionOf(name), (SettingsRequest) body);
            case TARGET -> targets.define(Declaration.subscriptionOf(name), (TargetDefinition) body);
            case REPLICATION -> replications.put(name, (ReplicationDefinition) body, Duration.ZERO);
        }
    }

    boolean exists(Declaration.Kind kind, String name) {
        try {
            Object found = switch (kind) {
                case ENTITY -> entities.get(name);
                case STAGING_AREA -> areas.get(name);
                case CHARACTERISTIC -> characteristics.get(name);
                case SUBSCRIPTION -> subscriptions.get(Declaration.subscriptionOf(name));
                case TARGET -> targets.get(Declaration.subscriptionOf(name));
                case REPLICATION -> replicationStore.get(name);
            };
            return found != null;
        } catch (Problem problem) {
            if (problem.code() != ProblemCode.NOT_FOUND) {
                throw problem;
            }
            return false;
        }
    }

    /** A target is paused through its subscription. The other kinds start no run by themselves. */
    void pause(Declaration.Kind kind, String name, boolean paused) {
        if (kind == Declaration.Kind.REPLICATION) {
            replications.pause(name, paused);
        } else if (kind == Declaration.Kind.SUBSCRIPTION || kind == Declaration.Kind.TARGET) {
            if (paused) {
                controls.pause(Declaration.subscriptionOf(name));
            } else {
                controls.resume(Declaration.subscriptionOf(name));
            }
        }
    }

    private void putArea(String name, Declaration.StagingAreaBody area) {
        if (area.connection() == null || area.schema() == null) {
            throw ProblemCode.INVALID_DEFINITION.because("A staging area needs 'connection' and 'schema'.");
        }
        areas.define(name, area.connection(), area.schema());
    }

    /** Other filters load again by themselves, but only where starting over drops no waiting change. */
    private void putSubscription(SubscriptionId id, SettingsRequest settings) {
        try {
            registration.put(id, settings, false);
        } catch (Problem problem) {
            boolean loadsAll = settings.startPointer() == null
                    && settings.initFilters() == null
                    && (settings.initMode() == null || settings.initMode() == InitMode.WITH_DATA);
            if (problem.code() != ProblemCode.REINIT_REQUIRED
                    || !loadsAll
                    || healing.againstLoad(subscriptions.get(id)).isPresent()) {
                throw problem;
            }
            registration.put(id, settings, true);
        }
    }
}
