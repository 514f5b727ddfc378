package dev.tidemark.sink;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Finds the sink of a subscription's target. */
@Component
class Sinks {
    private final List<SinkFactory> factories;
    private final Entities entities;

    Sinks(List<SinkFactory> factories, Entities entities) {
        this.factories = factories;
        this.entities = entities;
    }

    SubscribedTable subscribed(Subscription subscription) {
        DefinedEntity entity = entities.get(subscription.name().entity());
        CapturedEntity captured = entities.captured(entity);
        Settings settings = subscription.settings();
        Collection<Column> known = knownColumns(entity, subscription);
        List<Column> columns = known.stream()
                .filter(column ->
                        settings.columns().isEmpty() || settings.columns().contains(column.name()))
                .toList();
        return new SubscribedTable(
                subscription.name(),
                captured.source().name(),
                captured.origin(),
                captured.delta().additive(),
                new RowSchema(
                                captured.source().vendor(),
                                columns,
                                captured.key(),
                                settings.operationField(),
                                settings.changeTimeField())
                        .with(settings.versions()),
                settings.columns(),
                Column.names(List.copyOf(known)));
    }

    TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed) {
        typed.requireOnlyFieldsOfKind();
        return factory(typed).resolve(typed, subscribed);
    }

    Sink open(TargetDefinition resolved, SubscribedTable subscribed) {
        return factory(resolved).open(List.of(new Target(resolved, subscribed)));
    }

    SinkFactory factory(TargetDefinition definition) {
        return factories.stream()
                .filter(factory -> factory.serves(definition.kind()))
                .findFirst()
                .orElseThrow();
    }

    /** The entity has the columns as of its last PUT, and the subscription as of its last run. The later one has the types. */
    private static Collection<Column> knownColumns(DefinedEntity entity, Subscription subscription) {
        Instant lastRun = subscription.outcomes().lastSuccessAt();
        boolean runIsLater = lastRun != null && lastRun.isAfter(entity.updatedAt());
        Map<String, Column> columns = new LinkedHashMap<>();
        entity.columns().forEach(column -> columns.put(column.name(), column));
        if (runIsLater) {
            subscription.columns().last().orElse(List.of()).forEach(column -> columns.put(column.name(), column));
        }
        return columns.values();
    }
}
