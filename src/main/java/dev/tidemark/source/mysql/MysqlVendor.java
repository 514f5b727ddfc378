package dev.tidemark.source.mysql;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.Vendor;
import org.springframework.stereotype.Component;

@Component
public class MysqlVendor implements Vendor {
    private final SourceLimits limits;

    public MysqlVendor(SourceLimits limits) {
        this.limits = limits;
    }

    @Override
    public boolean serves(ConnectionSettings settings) {
        return settings.kind() == ConnectionSettings.Kind.JDBC
                && (settings.url().startsWith("jdbc:mysql:") || settings.url().startsWith("jdbc:mariadb:"));
    }

    @Override
    public MysqlSource open(String name, ConnectionSettings settings) {
        return new MysqlSource(name, settings, limits);
    }
}
