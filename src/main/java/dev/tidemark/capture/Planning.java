package dev.tidemark.capture;

import org.jspecify.annotations.Nullable;

/** A capture's answer to a request: the run's bounds, or why they cannot be fixed yet. */
public sealed interface Planning permits Plan, Planning.Waiting {

    /**
     * The run stays PREPARING and is planned again shortly, perhaps by another instance.
     *
     * @param reason what it waits for, for users
     * @param memo comes back with the next attempt
     */
    record Waiting(String reason, @Nullable String memo) implements Planning {}
}
