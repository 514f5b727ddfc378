package dev.tidemark.definition.subscription;

import dev.tidemark.problem.ProblemCode;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/** The size of a package where a subscription names none, and the most that one may name. */
@ConfigurationProperties("tidemark.packages")
public record PackageLimits(
        @DefaultValue("100000") int defaultRows,
        @DefaultValue("8MB") DataSize defaultSize,
        @DefaultValue("1GB") DataSize maxSize) {

    public void check(@Nullable Integer rows, @Nullable Long bytes) {
        if ((rows != null && rows < 1) || (bytes != null && bytes < 1)) {
            throw ProblemCode.INVALID_REQUEST.because("packageRows and packageBytes must be 1 or more.");
        }
        if (bytes != null && bytes > maxSize.toBytes()) {
            throw ProblemCode.TOO_LARGE.because("packageBytes is above " + maxSize.toBytes()
                    + ". Ask for less, or raise tidemark.packages.max-size.");
        }
    }
}
