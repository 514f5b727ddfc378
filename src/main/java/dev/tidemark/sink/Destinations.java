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
import dev.tidemark.sink.postgres.Session;
import java.util.List;
import org.springframework.stereotype.Component;

/** Finds a subscription's destination, and makes it ready for runs. */
@Component
class Destinations {
    private final List<DestinationFactory> factories;
    private final Entities entities;
    private final Installation installation;

    Destinations(List<DestinationFactory> factories, Entities entities, Installation installation) {
        this.factories = factories;
        this.entities = entities;
        this.installation = installation;
    }

    Feeder feeder(Subscription subscription) {
        DefinedEntity entity = entities.get(subscription.name().entity());
        CapturedEntity captured = entities.captured(entity);
        Settings settings = subscription.settings();
        List<Column> columns = entity.columns().stream()
                .filter(column ->
                        settings.columns().isEmpty() || settings.columns().contains(column.name()))
                .toList();
        return new Feeder(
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

    TargetDefinition resolve(TargetDefinition typed, Feeder feeder) {
        typed.requireOnlyFieldsOfKind();
        return factory(typed).resolve(typed, feeder);
    }

    Destination open(TargetDefinition resolved, Feeder feeder) {
        return factory(resolved).open(resolved, feeder);
    }

    String owner(SubscriptionId id, Destination destination) {
        return (installation.name() + " " + id + " " + destination.layout()).strip();
    }

    /** Takes the table for this subscription. Its bookmark stays only if its rows still count. Returns warnings. */
    List<String> prepare(Session session, SubscriptionId id, Destination destination) {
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

    private DestinationFactory factory(TargetDefinition definition) {
        return factories.stream()
                .filter(factory -> factory.serves(definition.kind()))
                .findFirst()
                .orElseThrow();
    }
}
