package dev.tidemark.engine.lifecycle;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.compare.Ledgers;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.engine.scheduling.Chores;
import dev.tidemark.http.Caller;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/** Shows subscriptions. */
@Service
public class SubscriptionViews {
    private final Subscriptions subscriptions;
    private final Runs runs;
    private final Sources sources;
    private final Captures captures;
    private final Ledgers ledgers;
    private final Installation installation;

    SubscriptionViews(
            Subscriptions subscriptions,
            Runs runs,
            Sources sources,
            Captures captures,
            Ledgers ledgers,
            Installation installation) {
        this.subscriptions = subscriptions;
        this.runs = runs;
        this.sources = sources;
        this.captures = captures;
        this.ledgers = ledgers;
        this.installation = installation;
    }

    public SubscriptionView get(SubscriptionId id) {
        return of(subscriptions.get(id));
    }

    public SubscriptionView of(Subscription subscription) {
        SubscriptionId id = subscription.name();
        Settings settings = subscription.settings();
        return new SubscriptionView(
                id.entity(),
                id.subscriber(),
                subscriptions.nameInSource(id),
                true,
                subscription.status(),
                subscription.statusReason(),
                subscription.isPaused(),
                subscription.pendingReload(),
                settings.spill() ? SubscriptionView.Guarantee.AT_LEAST_ONCE : SubscriptionView.Guarantee.AT_MOST_ONCE,
                subscription.positions().pointer(),
                subscription.positions().repeatPointer(),
                runs.countUnconfirmed(id),
                settings,
                subscription.nextRunAt(),
                subscription.outcomes().lastSuccessAt(),
                ledgers.lastComparison(subscription.id()).orElse(null),
                subscription.createdAt());
    }

    /** Those behind the cursor, in the order of their names in the source. Views are made only as they are taken. */
    public Stream<ListedSubscription> following(String after, Caller caller, boolean foreignToo) {
        Map<String, Supplier<ListedSubscription>> byName = new TreeMap<>();
        for (Subscription subscription : subscriptions.all()) {
            SubscriptionId id = subscription.name();
            if (caller.sees(id.entity(), id.subscriber())) {
                byName.put(subscriptions.nameInSource(id), () -> of(subscription));
            }
        }
        if (foreignToo) {
            sources.all().stream()
                    .flatMap(this::foreignIn)
                    .filter(foreign -> caller.sees(foreign.entity(), foreign.subscriber()))
                    .forEach(foreign -> byName.putIfAbsent(foreign.subscriptionName(), () -> foreign));
        }
        return byName.entrySet().stream()
                .filter(entry -> entry.getKey().compareTo(after) > 0)
                .map(entry -> entry.getValue().get());
    }

    /** A source that is down is left out: its outage must not hide the others. */
    private Stream<ListedSubscription.Foreign> foreignIn(Source source) {
        List<CaptureMaintenance.Registration> registered = new ArrayList<>();
        Chores.forEach(
                "list the subscriptions in",
                List.of(source),
                Source::name,
                asked -> registered.addAll(captures.registrations(asked)));
        return registered.stream()
                .filter(found -> !found.installation().equals(installation.name()))
                .map(found -> new ListedSubscription.Foreign(
                        found.entity(),
                        found.subscriber(),
                        found.name(),
                        false,
                        source.name(),
                        found.installation(),
                        found.createdAt()));
    }
}
