package dev.tidemark.source.standard;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.source.Vendor;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.stereotype.Component;
import org.springframework.util.function.SingletonSupplier;

/** Serves every JDBC URL that has no source of its own. */
@Component
class StandardVendor implements Vendor {
    private static final Pattern URL_SCHEME = Pattern.compile("jdbc:(?!postgresql:|mysql:|mariadb:)([\\w-]+):");

    private final SourceLimits limits;
    private final Clock clock;
    private final Supplier<Drivers> drivers;

    /** @param drivers the folder with the jars of JDBC drivers */
    @ConfigurationProperties("tidemark")
    record DriverFolder(@DefaultValue("drivers") String drivers) {}

    StandardVendor(SourceLimits limits, Clock clock, DriverFolder folder) {
        this.limits = limits;
        this.clock = clock;
        this.drivers = SingletonSupplier.of(
                () -> new Drivers(Path.of(folder.drivers()), StandardVendor.class.getClassLoader()))::obtain;
    }

    @Override
    public boolean serves(ConnectionSettings settings) {
        return settings.kind() == ConnectionSettings.Kind.JDBC
                && URL_SCHEME.matcher(settings.url()).lookingAt();
    }

    @Override
    public StandardSource open(String name, ConnectionSettings settings) {
        String scheme = settings.url().split(":", 3)[1];
        Endpoint endpoint = new Endpoint(
                name, scheme, drivers.get().accepting(name, scheme, settings.url()), settings, limits, clock);
        StandardDialect dialect = switch (scheme.toLowerCase(Locale.ROOT)) {
            case "sqlserver" -> new SqlServerDialect(endpoint);
            case "oracle" -> new OracleDialect(endpoint);
            case "db2", "as400" -> new Db2Dialect(endpoint);
            case "sap" -> new HanaDialect(endpoint);
            case "sqlite" -> new SqliteDialect(endpoint);
            case "firebird", "firebirdsql" -> new FirebirdDialect(endpoint);
            default -> new StandardDialect(endpoint);
        };
        return new StandardSource(endpoint, dialect);
    }
}
