package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Source;
import dev.tidemark.source.Vendor;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Opens the connections of the kind ICEBERG. */
@Component
class LakeVendor implements Vendor {
    private static final Pattern URL = Pattern.compile("s3://[^/@\\s]+(/.*)?|file:///.+");

    private final JdbcTemplate state;
    private final TransactionTemplate transaction;

    LakeVendor(JdbcTemplate state, TransactionTemplate transaction) {
        this.state = state;
        this.transaction = transaction;
    }

    @Override
    public boolean serves(ConnectionSettings settings) {
        return settings.kind() == ConnectionSettings.Kind.ICEBERG;
    }

    @Override
    public Source open(String name, ConnectionSettings settings) {
        String prefix = "tidemark.connections." + name;
        if (!URL.matcher(settings.url()).matches()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    prefix + ".url must be like s3://bucket/warehouse or file:///data/lake.");
        }
        if (Stream.of(settings.endpoint(), settings.catalogUrl())
                .anyMatch(url -> url != null && !url.matches("https?://[^/@\\s]+\\S*"))) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    prefix + ".endpoint and .catalog-url must start with http:// or https://.");
        }
        if ((settings.username() == null) != (settings.password() == null)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    prefix + " needs both username and password, S3's key and its secret, or neither.");
        }
        SupportsPrefixOperations io = settings.url().startsWith("s3:") ? S3Storage.open(settings) : new LocalFileIO();
        return new Lake(
                name,
                settings,
                io,
                settings.catalogUrl() == null
                        ? new StateCatalog(name, settings.url(), io, state, transaction)
                        : new RemoteCatalog(name, settings));
    }
}
