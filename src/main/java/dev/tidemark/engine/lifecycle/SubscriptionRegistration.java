package dev.tidemark.engine.lifecycle;

import dev.tidemark.capture.Capture;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Position;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.entity.Probe;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.SettingsCheck;
import dev.tidemark.definition.subscription.SettingsRequest;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.recovery.Healing;
import dev.tidemark.engine.run.Cancellations;
import dev.tidemark.engine.run.RunNumbers;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.time.Clock;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Registers subscriptions and changes their settings. The source is asked before any lock is taken. */
@Service
public class SubscriptionRegistration {
    /** A first {@code delta} registers too, and the audit log leaves that route out. */
    private static final Logger AUDIT = LoggerFactory.getLogger("dev.tidemark.audit");

    public record Registered(Subscription subscription, boolean created) {}

    private final SubscriptionControls controls;
    private final Healing healing;
    private final Subscriptions subscriptions;
    private final Entities entities;
    private final Captures captures;
    private final SettingsCheck check;
    private final Runs runs;
    private final RunNumbers numbers;
    private final Cancellations cancellations;
    private final TransactionTemplate transaction;
    private final Clock clock;

    SubscriptionRegistration(
            SubscriptionControls controls,
            Healing healing,
            Subscriptions subscriptions,
            Entities entities,
            Captures captures,
            SettingsCheck check,
            Runs runs,
            RunNumbers numbers,
            Cancellations cancellations,
            TransactionTemplate transaction,
            Clock clock) {
        this.controls = controls;
        this.healing = healing;
        this.subscriptions = subscriptions;
        this.entities = entities;
        this.captures = captures;
        this.check = check;
        this.runs = runs;
        this.numbers = numbers;
        this.cancellations = cancellations;
        this.transaction = transaction;
        this.clock = clock;
    }

    /** Registers an unknown subscriber. For a known one, what the body gives must agree. */
    public Subscription ensure(SubscriptionId id, @Nullable SettingsRequest typed) {
        Subscription subscription = subscriptions
                .find(id)
                .orElseGet(() -> register(
                                id,
                                Objects.requireNonNullElse(typed, SettingsRequest.DEFAULTS),
                                (existing, settings, start) -> {})
                        .subscription());
        if (typed != null && !check.agrees(entities.get(id.entity()), typed, subscription.settings())) {
            throw ProblemCode.CONFLICT.because("The body differs from the subscription " + id
                    + ". Leave it out, or change the subscription with PUT " + id.path() + ".");
        }
        return subscription;
    }

    /** @param body null registers an unknown subscriber with the defaults, and changes no setting of a known one */
    public Registered put(SubscriptionId id, @Nullable SettingsRequest body, boolean reinit) {
        Subscription existing = subscriptions.find(id).orElse(null);
        SettingsRequest typed = Objects.requireNonNullElse(body, SettingsRequest.DEFAULTS);
        if (existing != null) {
            existing.requireNotDropping();
            if (body == null) {
                return new Registered(reinit ? controls.reinit(id, false) : existing, false);
            }
            if (Json.same(existing.settings(), check.check(entities.get(id.entity()), typed))) {
                return new Registered(existing, false);
            }
        }
        if (body == null) {
            return register(id, typed, (subscription, settings, start) -> {});
        }
        return register(id, typed, (subscription, settings, start) -> change(subscription, settings, start, reinit));
    }

    private interface IfPresent {
        void apply(Subscription locked, Settings settings, @Nullable Position start);
    }

    private Registered register(SubscriptionId id, SettingsRequest typed, IfPresent ifPresent) {
        DefinedEntity entity = entities.get(id.entity());
        Settings settings = check.check(entity, typed);
        Optional<Subscription> seen = subscriptions.find(id);
        CapturedSubscription captured =
                subscriptions.captured(seen.map(Subscription::id).orElse(0L), id, entity, settings);
        Capture capture = captures.of(captured.entity());
        if (settings.followsChanges()
                && seen.filter(known -> known.settings().followsChanges()
                                && known.settings().versions() == settings.versions())
                        .isEmpty()) {
            capture.admit(captured);
        }
        Probe.read(
                captured.entity(),
                Stream.concat(settings.filters().stream(), settings.initFilters().stream())
                        .toList());
        Position start = startOf(capture, captured, settings);
        return transaction.execute(status -> {
            entities.hold(entity);
            Subscription existing = subscriptions.lockIfPresent(id).orElse(null);
            if (existing != null) {
                existing.requireNotDropping();
                ifPresent.apply(existing, settings, start);
                return new Registered(existing, false);
            }
            Subscription created = new Subscription(id, settings, numbers.last(id), clock.instant());
            created.reinit(start, false);
            AUDIT.info("{} registered by {}", id, MDC.get("caller"));
            return new Registered(subscriptions.add(created), true);
        });
    }

    private void change(Subscription subscription, Settings settings, @Nullable Position start, boolean reinit) {
        Settings before = subscription.settings();
        if (!settings.selectsSameRows(before) || (reinit && !Json.same(settings, before))) {
            if (subscription.positions().current() != null && !reinit) {
                throw ProblemCode.REINIT_REQUIRED.because(
                        "With other filters, initFilters, initMode, startPointer or versions the"
                                + " reader's copy would be wrong. Add ?reinit=true to start over with an initial load.");
            }
            cancellations.cancelOpen(subscription, reinit, "The subscription was changed.");
            subscription.reinit(start, false);
        }
        if (settings.spill() != before.spill()) {
            cancellations.cancelOpen(subscription, false, "The subscription was changed.");
            if (runs.countUnconfirmed(subscription.name()) > 0) {
                throw ProblemCode.CONFLICT.because(
                        "Without a spill the unconfirmed runs would be lost. Confirm them first.");
            }
        }
        subscription.configure(settings, clock.instant());
        if (settings.isWiderThan(before)) {
            healing.reload(subscription, "The subscription selects more columns than before.");
        }
    }

    static @Nullable Position startOf(Capture capture, CapturedSubscription captured, Settings settings) {
        String startPointer = settings.startPointerText();
        return startPointer == null ? null : capture.positionAt(captured, startPointer);
    }
}
