package dev.tidemark.source.standard;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Clock;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;

/**
 * One configured connection with its driver.
 *
 * @param scheme the word behind {@code jdbc:} in its URL
 */
record Endpoint(
        String name, String scheme, Driver driver, ConnectionSettings settings, SourceLimits limits, Clock clock) {
    /** A driver's own failure may quote the URL, so only its codes go on. */
    Connection connect(Map<String, String> options) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(options);
        Optional.ofNullable(settings.username()).ifPresent(user -> properties.setProperty("user", user));
        Optional.ofNullable(settings.password()).ifPresent(password -> properties.setProperty("password", password));
        try {
            return Objects.requireNonNull(driver.connect(settings.url(), properties));
        } catch (SQLException e) {
            throw new SQLNonTransientConnectionException("No connection", e.getSQLState(), e.getErrorCode());
        } catch (RuntimeException e) {
            throw new SQLNonTransientConnectionException("No connection", "08001");
        }
    }

    long lockMillis() {
        return limits.lockTimeout().toMillis();
    }
}
