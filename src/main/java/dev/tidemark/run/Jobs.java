package dev.tidemark.run;

import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Feed;
import dev.tidemark.capture.Planning;
import dev.tidemark.entity.DefinedEntity;
import dev.tidemark.entity.Entities;
import dev.tidemark.subscription.Settings;
import dev.tidemark.subscription.Subscription;
import dev.tidemark.subscription.Subscriptions;
import java.util.Objects;
import org.springframework.stereotype.Component;

/** Gathers what a claimed run works from, and has its capture plan it. */
@Component
class Jobs {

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
        Run run = held(claim);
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
                run.memo(),
                () -> held(claim));
    }

    Planning plan(Job job) {
        job.subscription().requireTrusted();
        return job.isResumed()
                ? Objects.requireNonNull(job.storedPlan())
                : job.capture().plan(job.feed(), job.demand(), job.memo());
    }

    private Run held(Claim claim) {
        return repository
                .find(claim.subscription(), claim.number())
                .filter(found -> found.isHeldBy(claim))
                .orElseThrow(Claim.Lapsed::new);
    }
}
