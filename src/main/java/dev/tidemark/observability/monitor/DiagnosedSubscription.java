package dev.tidemark.observability.monitor;

import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.observability.health.SubscriptionHealth;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A subscription with its findings, the worst first. */
record DiagnosedSubscription(SubscriptionHealth health, List<Finding> findings) {
    public Finding.Severity severity() {
        return findings.isEmpty() ? Finding.Severity.FINE : findings.get(0).severity();
    }

    public SubscriptionHealth.@Nullable LatestRun liveRun() {
        SubscriptionHealth.LatestRun run = health.latestRun();
        return run != null && run.status().isLive() ? run : null;
    }

    boolean isReading() {
        SubscriptionHealth.LatestRun run = health.latestRun();
        return run != null && run.status() == RunStatus.RUNNING;
    }

    /** Whether every word is part of the name, the status or a finding. */
    boolean matches(String words) {
        return Overview.matches(
                words,
                Stream.concat(
                        Stream.of(health.id(), health.subscription().status()).map(Object::toString),
                        findings.stream().map(finding -> finding.headline() + " " + finding.detail())));
    }
}
