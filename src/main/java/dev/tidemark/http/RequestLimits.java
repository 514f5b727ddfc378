package dev.tidemark.http;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

@ConfigurationProperties("tidemark.requests")
record RequestLimits(
        @DefaultValue("1MB") DataSize maxSize,
        @DefaultValue("32") int maxNesting) {}
