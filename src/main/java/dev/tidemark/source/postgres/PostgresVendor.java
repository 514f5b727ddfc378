package dev.tidemark.source.postgres;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.Vendor;
import org.springframework.stereotype.Component;

@Component
public class PostgresVendor implements Vendor {
    private final SourceLimits limits;

    public PostgresVendor(SourceLimits limits) {
        this.limits = limits;
    }

    @Override
    public boolean serves(ConnectionSettings settings) {
        return settings.kind() == ConnectionSettings.Kind.JDBC && settings.url().startsWith("jdbc:postgresql:");
    }

    @Override
    public PostgresSource open(String name, ConnectionSettings settings) {
        return new PostgresSource(name, settings, limits);
    }
}
