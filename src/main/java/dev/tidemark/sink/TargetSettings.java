package dev.tidemark.sink;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How runs are applied.
 *
 * @param workers how many targets one instance applies to at a time
 * @param checkInterval how often an idle target is asked which run it holds
 * @param maxRetryPause the pause before a failed apply is tried again doubles from a second up to this
 * @param lockTimeout the longest wait for a lock in a target
 * @param takeoverAfter how long an installation must be silent in a target before a copy of it may write there
 */
@ConfigurationProperties("tidemark.targets")
public record TargetSettings(
        @DefaultValue("4") int workers,
        @DefaultValue("15s") Duration checkInterval,
        @DefaultValue("1m") Duration maxRetryPause,
        @DefaultValue("30s") Duration lockTimeout,
        @DefaultValue("2m") Duration takeoverAfter) {}
