package dev.tidemark.definition.subscription;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.entity.EntityInvalidating;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Finds and locks subscriptions. What is found without a lock is a detached copy. */
@Service
public class Subscriptions {
    private final SubscriptionRepository repository;
    private final Entities entities;
    private final Installation installation;

    Subscriptions(SubscriptionRepository repository, Entities entities, Installation installation) {
        this.repository = repository;
        this.entities = entities;
        this.installation = installation;
    }

    public Optional<Subscription> find(SubscriptionId id) {
        return repository.find(id.entity(), id.subscriber());
    }

    public Optional<Subscription> find(long row) {
        return repository.findById(row);
    }

    public Subscription get(SubscriptionId id) {
        return find(id).orElseThrow(() -> unknown(id));
    }

    /** In the order of entity and subscriber. */
    public List<Subscription> all() {
        return repository.findByOrderByEntityAscSubscriberAsc();
    }

    /** Loads no subscription, so that a transaction can go on to lock them. */
    public List<SubscriptionId> names() {
        return repository.names();
    }

    public List<Subscription> due(Instant now) {
        return repository.findByNextRunAtLessThanEqualOrderByNextRunAt(now);
    }

    public List<Subscription> ofSubscriber(String subscriber) {
        return repository.findBySubscriber(subscriber);
    }

    public List<Subscription> dropping() {
        return repository.findByDroppingTrue();
    }

    /** Changes to the result are stored when the caller's transaction commits. */
    @Transactional(propagation = Propagation.MANDATORY)
    public Subscription lock(SubscriptionId id) {
        return lockIfPresent(id).orElseThrow(() -> unknown(id));
    }

    @Transactional(propagation = Propagation.MANDATORY)
    public Optional<Subscription> lockIfPresent(SubscriptionId id) {
        return repository.lock(id.entity(), id.subscriber());
    }

    @Transactional(propagation = Propagation.MANDATORY)
    public Subscription add(Subscription subscription) {
        return repository.save(subscription);
    }

    @Transactional(propagation = Propagation.MANDATORY)
    public void delete(Subscription subscription) {
        repository.delete(subscription);
    }

    /** The name that a DBA sees in the source. No name of ours holds a colon, so two never meet. */
    public String nameInSource(SubscriptionId id) {
        return "tidemark_" + installation.name() + ":" + id.entity() + ":" + id.subscriber();
    }

    public CapturedSubscription captured(Subscription subscription) {
        SubscriptionId id = subscription.name();
        return captured(subscription.id(), id, entities.get(id.entity()), subscription.settings());
    }

    /** @param row the subscription's id, or 0 before it is stored */
    public CapturedSubscription captured(long row, SubscriptionId id, DefinedEntity entity, Settings settings) {
        return new CapturedSubscription(
                row,
                nameInSource(id),
                id.subscriber(),
                entities.captured(entity),
                settings.columns(),
                settings.filters(),
                null,
                settings.versions(),
                entity.definition().masks());
    }

    @EventListener
    void protect(EntityInvalidating event) {
        long count = repository.countByEntity(event.entity());
        if (count > 0) {
            throw ProblemCode.ENTITY_IN_USE.because("This would invalidate the " + count + " subscription(s) of '"
                    + event.entity() + "'. Drop them first, or define the entity under a new name.");
        }
    }

    private static Problem unknown(SubscriptionId id) {
        return ProblemCode.NOT_FOUND.because(
                "There is no subscription " + id + ". PUT " + id.path() + " registers it.");
    }
}
