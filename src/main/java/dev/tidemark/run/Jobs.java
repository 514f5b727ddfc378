package dev.tidemark.run;

import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Feed;
import dev.tidemark.capture.Planning;
import dev.tidemark.capture.RunType;
import dev.tidemark.entity.DefinedEntity;
import dev.tidemark.entity.Entities;
import dev.tidemark.problem.Problem;
import dev.tidemark.subscription.Settings;
import dev.tidemark.subscription.Subscription;
import dev.tidemark.subscription.SubscriptionId;
import dev.tidemark.subscription.Subscriptions;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Gathers what a claimed run works from, and has its capture plan it. */
@Component
class Jobs {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);

    private final RunRepository repository;
    private final Subscriptions subscriptions;
    private final Entities entities;
    private final Captures captures;

    Jobs(RunRepository repository, Subscriptions subscriptions, Entities entities, Captures captures) {
        this.repository = repository;
        this.subscriptions = subscriptions;
        this.entities = entities;
        this.captures = captures;
    }

    Job load(Claim claim) {
        DefinedEntity entity = entities.get(claim.subscription().entity());
        // In this order: whatever resets the subscription ends the run with it, so a run that is held proves it
        // current.
        Subscription subscription = subscriptions.find(claim.subscription()).orElseThrow(Claim.Lapsed::new);
        Run run = repository
                .find(claim.subscription(), claim.number())
                .filter(found -> found.isHeldBy(claim))
                .orElseThrow(Claim.Lapsed::new);
        Settings settings = subscription.settings();
        RunRequest request = run.request();
        Feed feed = subscriptions.feed(subscription.id(), claim.subscription(), entity, settings);
        if (request.columns() != null) {
            feed = new Feed(
                    feed.id(), feed.name(), feed.subscriber(), feed.extractor(), request.columns(), feed.filters());
        }
        return new Job(
                claim,
                run.view(),
                request,
                entity,
                subscription,
                settings,
                feed,
                entities.masking(entity),
                captures.of(feed.extractor()),
                run.plan(),
                run.memo());
    }

    Planning plan(Job job) {
        job.subscription().requireTrusted();
        if (job.isResumed()) {
            return Objects.requireNonNull(job.storedPlan());
        }
        try {
            return job.capture().plan(job.feed(), job.demand(), job.memo());
        } finally {
            if (job.run().type() == RunType.INIT) {
                releaseIfDropped(job);
            }
        }
    }

    /**
     * No claim fences what a plan installs in the source, so a forced drop may have cleared up before it. A new
     * subscription of the same name inherits what is there.
     */
    private void releaseIfDropped(Job job) {
        SubscriptionId id = job.claim().subscription();
        if (subscriptions
                .find(id)
                .filter(current -> current.status() != Subscription.Status.DROPPING)
                .isPresent()) {
            return;
        }
        try {
            job.capture().release(job.feed());
        } catch (Problem problem) {
            LOG.warn(
                    "{} was dropped while its capture was being installed, which may be left in the source: {}",
                    id,
                    problem.detail());
        }
    }
}
