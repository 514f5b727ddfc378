package dev.tidemark.sink;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.postgres.TableWriter;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.List;
import org.springframework.stereotype.Component;

/** Finds a subscription's destination, and makes it ready for runs. */
@Component
class Sinks {
    private final List<SinkFactory> factories;
    private final Entities entities;
    private final Installation installation;

    Sinks(List<SinkFactory> factories, Entities entities, Installation installation) {
        this.factories = factories;
        this.entities = entities;
        this.installation = installation;
    }

    SubscribedTable subscribed(Subscription subscription) {
        DefinedEntity entity = entities.get(subscription.name().entity());
        CapturedEntity captured = entities.captured(entity);
        Settings settings = subscription.settings();
        List<Column> columns = entity.columns().stream()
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
                        settings.changeTimeField()));
    }

    TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed) {
        typed.requireOnlyFieldsOfKind();
        return factory(typed).resolve(typed, subscribed);
    }

    TableWriter open(TargetDefinition resolved, SubscribedTable subscribed) {
        return factory(resolved).open(resolved, subscribed);
    }

    String owner(SubscriptionId id, TableWriter destination) {
        return (installation.name() + " " + id + " " + destination.layout()).strip();
    }

    /** Takes the table for this subscription. Its bookmark stays only if its rows still count. Returns warnings. */
    List<String> prepare(WarehouseSession session, SubscriptionId id, TableWriter destination) {
        String owner = owner(id, destination);
        boolean afresh = !destination.intact(session)
                || Bookmark.read(session, destination.table())
                        .filter(found -> found.owner().equals(owner))
                        .isEmpty();
        List<String> warnings = destination.prepare(session, afresh);
        if (afresh) {
            Bookmark.ensureShelf(session, destination.table());
            Bookmark.start(owner).write(session, destination.table());
        }
        return warnings;
    }

    private SinkFactory factory(TargetDefinition definition) {
        return factories.stream()
                .filter(factory -> factory.serves(definition.kind()))
                .findFirst()
                .orElseThrow();
    }
}
