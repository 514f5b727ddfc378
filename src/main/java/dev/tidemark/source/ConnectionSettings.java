package dev.tidemark.source;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * One entry of {@code tidemark.connections}.
 *
 * @param target whether targets may write here
 * @param sapClient the SAP client of an ODP connection
 * @param poolSize the most database connections that one instance opens to it
 * @param unboundedSlot whether LOG may make a replication slot on a server that keeps any amount of WAL for one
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
        @DefaultValue("false") boolean unboundedSlot) {

    /** Who runs DDL in the source: Tidemark, or its DBA. */
    public enum Install {
        AUTO,
        MANUAL
    }

    public enum Kind {
        JDBC,
        ODP
    }

    /** A value from a file with CRLF, or from a Secret made with {@code echo}, ends in a line break. */
    public ConnectionSettings {
        url = url.strip();
        username = username == null ? null : username.strip();
        password = password == null ? null : password.replaceFirst("[\\r\\n]+\\z", "");
        sapClient = sapClient == null ? null : sapClient.strip();
    }

    public static ConnectionSettings jdbc(String url, @Nullable String username, @Nullable String password) {
        return new ConnectionSettings(url, username, password, false, Install.AUTO, Kind.JDBC, null, 20, false);
    }

    public ConnectionSettings asTarget() {
        return new ConnectionSettings(url, username, password, true, install, kind, sapClient, poolSize, unboundedSlot);
    }

    public ConnectionSettings installing(Install who) {
        return new ConnectionSettings(url, username, password, target, who, kind, sapClient, poolSize, unboundedSlot);
    }

    public ConnectionSettings withUnboundedSlot() {
        return new ConnectionSettings(url, username, password, target, install, kind, sapClient, poolSize, true);
    }

    /** The URL may hold a password too. */
    @Override
    public String toString() {
        return "ConnectionSettings[" + kind + "]";
    }
}
