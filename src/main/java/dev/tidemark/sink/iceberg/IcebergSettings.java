package dev.tidemark.sink.iceberg;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How Iceberg tables are kept.
 *
 * @param snapshotRetention how long a snapshot stays readable once the next one is in
 * @param maxSnapshots more than these expire early, since every commit and every query handles them all
 * @param sweepInterval how often old snapshots expire, and the files that no snapshot needs are removed
 */
@ConfigurationProperties("tidemark.iceberg")
record IcebergSettings(
        @DefaultValue("24h") Duration snapshotRetention,
        @DefaultValue("100") int maxSnapshots,
        @DefaultValue("10m") Duration sweepInterval) {}
