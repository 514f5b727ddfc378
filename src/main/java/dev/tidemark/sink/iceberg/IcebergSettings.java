package dev.tidemark.sink.iceberg;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * How Iceberg tables are kept.
 *
 * @param snapshotRetention how long a snapshot stays readable once the next one is in
 * @param sweepInterval how often old snapshots expire, and the files that no snapshot needs are removed
 */
@ConfigurationProperties("tidemark.iceberg")
record IcebergSettings(
        @DefaultValue("24h") Duration snapshotRetention,
        @DefaultValue("1h") Duration sweepInterval) {}
