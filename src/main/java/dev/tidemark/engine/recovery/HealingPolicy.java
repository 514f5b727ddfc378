package dev.tidemark.engine.recovery;

import dev.tidemark.definition.subscription.InitMode;
import dev.tidemark.definition.subscription.OnGap;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import java.time.Duration;
import java.util.Optional;

/** Says when a load may replace a reader's copy with nobody asking for it. */
final class HealingPolicy {
    static final Duration WINDOW = Duration.ofDays(1);

    /** More than these in the window point to a cause that a load does not cure, and each one costs a full read. */
    private static final int MOST_HEALS = 3;

    private HealingPolicy() {}

    /** Why a load would give this reader rows that it must not get; empty if a load is safe. */
    static Optional<String> againstLoad(Settings settings, Subscription.Consumer consumer, boolean additive) {
        if (settings.startPointer() != null) {
            return Optional.of("A load would bring the rows before its startPointer.");
        }
        if (settings.initMode() == InitMode.WITHOUT_DATA || settings.initMode() == InitMode.FILTERED) {
            return Optional.of("A load would bring the rows that the initMode " + settings.initMode() + " leaves out.");
        }
        if (additive) {
            return Optional.of("A load would give ADDITIVE rows twice.");
        }
        if (consumer == Subscription.Consumer.APPENDING_TARGET && settings.followsChanges()) {
            return Optional.of("A load would repeat the rows of its APPEND target.");
        }
        return Optional.empty();
    }

    /** Why a gap must stop the subscription although a load is safe; empty if it may heal. */
    static Optional<String> againstHeal(OnGap onGap, int recentHeals) {
        if (onGap == OnGap.STOP) {
            return Optional.of("Its onGap is STOP.");
        }
        return recentHeals < MOST_HEALS
                ? Optional.empty()
                : Optional.of("It has healed " + MOST_HEALS + " times within a day, so look for the cause first.");
    }
}
