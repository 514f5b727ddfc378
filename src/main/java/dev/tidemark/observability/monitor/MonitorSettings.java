package dev.tidemark.observability.monitor;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** @param lateAfter how long a subscription may go without a run, or a run without its ack, before it is pointed out */
@ConfigurationProperties("tidemark.monitor")
record MonitorSettings(@DefaultValue("26h") Duration lateAfter) {}
