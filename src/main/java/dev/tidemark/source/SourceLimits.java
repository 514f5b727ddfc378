package dev.tidemark.source;

import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * How long a source may take, and how much one row may bring.
 *
 * @param readTimeout the longest silence of a source in the middle of a query
 * @param lockTimeout the longest wait for a lock that a read needs
 */
@ConfigurationProperties("tidemark.source")
public record SourceLimits(
        @DefaultValue("10s") Duration connectTimeout,
        @DefaultValue("30m") Duration readTimeout,
        @DefaultValue("30s") Duration lockTimeout,
        @DefaultValue("16MB") DataSize maxRowSize) {

    /** Follows the source's name in an error. The drivers do not tell the two timeouts apart. */
    public static final String SILENT =
            "was silent for longer than tidemark.source.read-timeout or connect-timeout. Try again, or raise it.";
}
