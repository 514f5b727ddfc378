package dev.tidemark.engine.recovery;

import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Decides what follows when a reader's copy may be wrong: a load that replaces it, or a stop that says why. */
@Service
public class Healing {
    private static final Logger LOG = LoggerFactory.getLogger(Healing.class);

    private final Subscriptions subscriptions;
    private final Entities entities;
    private final Clock clock;

    Healing(Subscriptions subscriptions, Entities entities, Clock clock) {
        this.subscriptions = subscriptions;
        this.entities = entities;
        this.clock = clock;
    }

    /** For a gap that is found outside a run. It may be reported again and again until the load has come. */
    @Transactional
    public void reportGap(SubscriptionId id, String reason) {
        subscriptions.lockIfPresent(id).ifPresent(subscription -> reportGap(subscription, reason));
    }

    /** The same for a locked subscription. One without a position loses nothing, since its initial load is yet to end. */
    @Transactional(propagation = Propagation.MANDATORY)
    public void reportGap(Subscription subscription, String reason) {
        if (subscription.positions().current() != null) {
            heal(subscription, reason);
        }
    }

    /** Asks for a load, or stops the locked subscription. Returns whether a load will come. */
    @Transactional(propagation = Propagation.MANDATORY)
    public boolean heal(Subscription subscription, String reason) {
        if (!subscription.isTrusted()) {
            return false;
        }
        if (subscription.isReloadDue()) {
            return true;
        }
        Instant now = clock.instant();
        Instant windowStart = now.minus(HealingPolicy.WINDOW);
        Optional<String> objection = againstLoad(subscription)
                .or(() -> HealingPolicy.againstHeal(
                        subscription.settings().onGap(),
                        subscription.healsSince(windowStart).size()));
        if (objection.isPresent()) {
            LOG.warn("{} needs a reinit: {} {}", subscription.name(), reason, objection.get());
            subscription.needReinit(reason + " " + objection.get());
            return false;
        }
        LOG.warn("{} heals with its next run, which is a load: {}", subscription.name(), reason);
        subscription.countHeal(now, windowStart);
        subscription.reload(reason);
        return true;
    }

    /**
     * Makes the next run of a locked subscription a load, after a change that a person made. That is no gap, so it is not counted.
     *
     * @return false if a load is not safe for this reader, and none will come
     */
    @Transactional(propagation = Propagation.MANDATORY)
    public boolean reload(Subscription subscription, String reason) {
        if (againstLoad(subscription).isPresent()) {
            return false;
        }
        if (subscription.positions().current() != null) {
            LOG.info("{} loads again with its next run: {}", subscription.name(), reason);
            subscription.reload(reason);
        }
        return true;
    }

    /** Why a load is not safe for this reader; empty if it is. */
    public Optional<String> againstLoad(Subscription subscription) {
        boolean additive =
                entities.get(subscription.name().entity()).definition().delta().additive();
        return HealingPolicy.againstLoad(subscription.settings(), subscription.consumer(), additive);
    }
}
