package dev.tidemark.source;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One entry of {@code tidemark.connections}.
 *
 * @param target whether targets may write here
 * @param sapClient the SAP client of an ODP connection
 * @param poolSize the most database connections that one instance opens to it
 * @param unboundedSlot whether LOG may make a replication slot on a server that keeps any amount of WAL for one
 * @param withoutEventTriggers whether LOG may publish tables although nobody has made its event triggers
 * @param endpoint the S3 server of an ICEBERG connection, if it is not Amazon's
 * @param catalogUrl the REST catalog of an ICEBERG connection; null for the catalog in the state database
 * @param catalogProperties for Iceberg's client of that catalog
 */
public record ConnectionSettings(
        @DefaultValue("") String url,
        @Nullable String username,
        @Nullable String password,
        @DefaultValue("false") boolean target,
        @DefaultValue("AUTO") Install install,
        @DefaultValue("JDBC") Kind kind,
        @Nullable String sapClient,
        @DefaultValue("20") int poolSize,
        @DefaultValue("false") boolean unboundedSlot,
        @DefaultValue("false") boolean withoutEventTriggers,
        @Nullable String endpoint,
        @Nullable String region,
        @Nullable String catalogUrl,
        @DefaultValue Map<String, String> catalogProperties) {

    /** Who runs DDL in the source: Tidemark, or its DBA. */
    public enum Install {
        AUTO,
        MANUAL
    }

    public enum Kind {
        JDBC,
        ODP,
        ICEBERG
    }

    /** A value from a file with CRLF, or from a Secret made with {@code echo}, ends in a line break. */
    public ConnectionSettings {
        url = url.strip();
        username = username == null ? null : username.strip();
        password = password == null ? null : password.replaceFirst("[\\r\\n]+\\z", "");
        sapClient = sapClient == null ? null : sapClient.strip();
        endpoint = endpoint == null ? null : endpoint.strip();
        region = region == null ? null : region.strip();
        catalogUrl = catalogUrl == null ? null : catalogUrl.strip();
    }

    public static ConnectionSettings jdbc(String url, @Nullable String username, @Nullable String password) {
        return new ConnectionSettings(
                url,
                username,
                password,
                false,
                Install.AUTO,
                Kind.JDBC,
                null,
                20,
                false,
                false,
                null,
                null,
                null,
                Map.of());
    }

    public static ConnectionSettings lake(String url) {
        return new ConnectionSettings(
                url, null, null, true, Install.AUTO, Kind.ICEBERG, null, 20, false, false, null, null, null, Map.of());
    }

    public ConnectionSettings asTarget() {
        return new ConnectionSettings(
                url,
                username,
                password,
                true,
                install,
                kind,
                sapClient,
                poolSize,
                unboundedSlot,
                withoutEventTriggers,
                endpoint,
                region,
                catalogUrl,
                catalogProperties);
    }

    public ConnectionSettings installing(Install who) {
        return new ConnectionSettings(
                url,
                username,
                password,
                target,
                who,
                kind,
                sapClient,
                poolSize,
                unboundedSlot,
                withoutEventTriggers,
                endpoint,
                region,
                catalogUrl,
                catalogProperties);
    }

    public ConnectionSettings withUnboundedSlot() {
        return new ConnectionSettings(
                url,
                username,
                password,
                target,
                install,
                kind,
                sapClient,
                poolSize,
                true,
                withoutEventTriggers,
                endpoint,
                region,
                catalogUrl,
                catalogProperties);
    }

    /** The URL may hold a password too. */
    @Override
    public String toString() {
        return "ConnectionSettings[" + kind + "]";
    }
}
