package dev.tidemark.observability.monitor;

import static dev.tidemark.observability.monitor.Finding.Severity.BROKEN;
import static dev.tidemark.observability.monitor.Finding.Severity.NOTE;
import static dev.tidemark.observability.monitor.Finding.Severity.WARNING;

import dev.tidemark.definition.subscription.LastFailure;
import dev.tidemark.definition.subscription.LastSchemaChange;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.observability.health.SubscriptionHealth;
import dev.tidemark.sink.TargetView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Works out what is wrong with a subscription, and what to do about it. */
final class Diagnosis {
    private final SubscriptionHealth health;
    private final Instant now;
    private final Duration lateAfter;
    private final int maxUnconfirmed;
    private final DisplayFormat format;
    private final List<Finding> findings = new ArrayList<>();

    private Diagnosis(SubscriptionHealth health, Instant now, Duration lateAfter, int maxUnconfirmed) {
        this.health = health;
        this.now = now;
        this.lateAfter = lateAfter;
        this.maxUnconfirmed = maxUnconfirmed;
        this.format = new DisplayFormat(now);
    }

    /** Gives the findings, the worst first. There are none if all is well. */
    static List<Finding> of(SubscriptionHealth health, Instant now, Duration lateAfter, int maxUnconfirmed) {
        Diagnosis diagnosis = new Diagnosis(health, now, lateAfter, maxUnconfirmed);
        diagnosis.status();
        diagnosis.failure();
        diagnosis.target();
        diagnosis.guard();
        diagnosis.runWarnings();
        diagnosis.lateness();
        diagnosis.pendingLoad();
        diagnosis.recentChanges();
        diagnosis.findings.sort(Comparator.comparing(Finding::severity));
        return diagnosis.findings;
    }

    private void status() {
        String reason = Objects.requireNonNullElse(health.subscription().statusReason(), "");
        switch (health.subscription().status()) {
            case NEEDS_REINIT ->
                add(
                        BROKEN,
                        "Needs a reinit",
                        reason,
                        "No delta is given until a reinit. Press Reinit on the subscription's page: it first says what is lost.");
            case PREPARING ->
                add(
                        NOTE,
                        "Waiting",
                        reason,
                        "It goes on by itself once that is out of the way, and fails if that takes too long.");
            case DROPPING ->
                add(
                        WARNING,
                        "Being dropped",
                        reason,
                        "It disappears once its source has been cleaned up, which is tried again by itself.");
            case PAUSED, ACTIVE -> {}
        }
        if (health.subscription().isPaused()) {
            add(NOTE, "Paused", "No run starts until it is resumed.", "");
        }
    }

    private void failure() {
        LastFailure failure = health.failure();
        if (failure != null) {
            boolean passes = failure.code().retryable();
            add(
                    passes ? WARNING : BROKEN,
                    "Run " + failure.run() + " failed",
                    failure.code() + ": " + failure.detail(),
                    (passes ? "This may pass by itself." : "Remove the cause.")
                            + " The next run tries again, and this stays until one has succeeded.");
        }
    }

    private void runWarnings() {
        for (String warning : health.warningsToActOn()) {
            add(
                    WARNING,
                    "The last run warns",
                    warning,
                    "Remove the cause. This goes with the first run that has none.");
        }
    }

    private void pendingLoad() {
        Subscription subscription = health.subscription();
        if (!health.awaitsLoad() || !subscription.isTrusted()) {
            return;
        }
        String reason = subscription.pendingReload();
        if (reason != null) {
            add(NOTE, "Heal pending", reason, "Nothing to do: the next run is a load that replaces the reader's copy.");
        } else if (subscription.outcomes().lastSuccessAt() == null) {
            add(NOTE, "Not loaded yet", "No run has succeeded.", "");
        } else {
            add(NOTE, "Not loaded yet", "No run has succeeded since the reinit.", "");
        }
    }

    private void recentChanges() {
        Instant since = now.minus(lateAfter);
        SubscriptionHealth.Heal heal = health.lastHeal();
        if (heal != null && heal.at().isAfter(since)) {
            add(
                    NOTE,
                    "Healed " + format.relative(heal.at()),
                    heal.reason(),
                    "Nothing to do: run " + heal.run() + " loaded all rows again.");
        }
        LastSchemaChange change = health.subscription().columns().lastChange();
        if (change != null && change.at().isAfter(since)) {
            add(NOTE, "Schema changed " + format.relative(change.at()), String.join(" ", change.changes()), "");
        }
    }

    private void target() {
        SubscriptionHealth.TargetHealth target = health.target();
        TargetView.Failure error = health.targetFailure();
        if (error != null) {
            add(
                    error.retryable() ? WARNING : BROKEN,
                    "Target failed",
                    error.code() + ": " + error.detail(),
                    (error.retryable() ? "This may pass by itself." : "Remove the cause.")
                            + " The run is tried again by itself.");
        } else if (target != null && target.heldBy() != null && health.backlog().runs() > 0) {
            add(NOTE, "Target waits", target.heldBy(), "");
        }
    }

    private void guard() {
        if (health.heldBy() != null) {
            add(
                    WARNING,
                    "Pointer held",
                    "By " + health.heldBy() + ".",
                    "An open transaction could still commit rows below the newest value, so the pointer stays behind."
                            + " Nothing is lost: the first run after its end catches up.");
        }
    }

    private void lateness() {
        Subscription subscription = health.subscription();
        if (subscription.status() != Subscription.Status.ACTIVE) {
            return;
        }
        if (health.backlog().runs() >= maxUnconfirmed) {
            add(
                    BROKEN,
                    "Backlog is full",
                    "No run starts while " + format.count(health.backlog().runs(), "run") + " wait for an ack.",
                    "Have the reader confirm them, or raise tidemark.runs.max-unconfirmed.");
        } else if (health.backlogAge(now).compareTo(lateAfter) > 0) {
            add(
                    WARNING,
                    "Not confirmed",
                    "A run has waited " + format.span(health.backlogAge(now)) + " for its ack.",
                    "Look at the reader. Unconfirmed runs are never deleted, so they fill the spill.");
        } else if (subscription.nextRunAt() == null
                && findings.stream().noneMatch(finding -> finding.severity().needsAttention())
                && health.lag(now).compareTo(lateAfter) > 0) {
            add(
                    WARNING,
                    "Nobody reads",
                    "No run has completed for " + format.span(health.lag(now)) + ".",
                    "Look at the reader. Pause the subscription if this is meant, or drop it if the reader is gone.");
        }
    }

    private void add(Finding.Severity severity, String headline, String detail, String remedy) {
        findings.add(new Finding(severity, headline, detail, remedy));
    }
}
