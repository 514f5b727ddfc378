package dev.tidemark.source.odp;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * Settings for all ODP connections.
 *
 * @param pageSize the rows that SAP is asked to put on one page
 * @param busyTimeout how long one request waits for another read to close, or for a package to be ready
 * @param prepareTimeout how long SAP may answer that it is still preparing a page
 * @param maxStageSize the most temporary disk that one run takes for sorting
 * @param takeOver each is connection/service: an initial load may replace a subscription that others made there.
 *     This installation's name lets it replace those of the installation that its state database was copied from
 */
@ConfigurationProperties("tidemark.odp")
public record OdpSettings(
        @DefaultValue("20000") int pageSize,
        @DefaultValue("2m") Duration busyTimeout,
        @DefaultValue("1h") Duration prepareTimeout,
        @DefaultValue("10GB") DataSize maxStageSize,
        @DefaultValue List<String> takeOver) {

    public boolean mayTakeOver(String entry) {
        return takeOver.stream().map(String::strip).anyMatch(entry::equalsIgnoreCase);
    }
}
