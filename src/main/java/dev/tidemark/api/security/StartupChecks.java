package dev.tidemark.api.security;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;

/** Refuses settings that would let in more callers than was meant, before any port or database is opened. */
final class StartupChecks implements BeanFactoryPostProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(StartupChecks.class);
    private static final String KEYS = SecuritySettings.PREFIX + ".keys";
    private static final String ISSUER = SecuritySettings.JWT + ".issuer-uri";
    private static final List<String> KEY_SETTINGS = Stream.concat(
                    Stream.of("secret", "role"), Stream.of(NameScope.values()).map(NameScope::setting))
            .toList();

    private final ConfigurableEnvironment environment;
    private final Binder binder;

    StartupChecks(ConfigurableEnvironment environment) {
        this.environment = environment;
        this.binder = Binder.get(environment);
    }

    static boolean isKeyless(Environment environment) {
        Binder binder = Binder.get(environment);
        return keys(binder).isEmpty() && !isSet(binder, ISSUER);
    }

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        checkSpelling();
        checkKeys();
        checkIssuer();
        if (isKeyless(environment)) {
            keepOnLoopback("server.address");
            if (ManagementPortType.get(environment) == ManagementPortType.DIFFERENT) {
                keepOnLoopback("management.server.address");
            }
            LOG.info("No API keys and no issuer are set: listening on loopback only, where every caller is an admin");
        }
    }

    private void checkKeys() {
        Map<String, String> idsBySecret = new HashMap<>();
        keys(binder).forEach((id, key) -> {
            String prefix = KEYS + "." + id;
            String secret = key.secret().strip();
            // Spring leaves a placeholder as it is when its variable is missing, which would make a public secret.
            if (secret.isEmpty() || secret.matches("\\$\\{.*}")) {
                throw new UnsafeSettings(
                        prefix + ".secret is empty, or names a variable that is not set.",
                        "Set it, for example to the output of: openssl rand -hex 32");
            }
            if (key.role() == null) {
                throw new UnsafeSettings(prefix + ".role is missing.", "Set it to ADMIN, CONSUMER or VIEWER.");
            }
            if (key.role() != Role.CONSUMER && !key.granted().isEmpty()) {
                throw new UnsafeSettings(
                        prefix + " lists names, but its role " + key.role() + " is not confined by them.",
                        "Make the key a CONSUMER, or remove its lists.");
            }
            String twin = idsBySecret.put(secret, id);
            if (twin != null) {
                throw new UnsafeSettings(
                        "The keys '" + twin + "' and '" + id + "' have the same secret.", "Give each its own.");
            }
        });
    }

    /** A misspelt {@code entities} would open every entity. Spring's own check prints values, and these are secret. */
    private void checkSpelling() {
        Map<String, Object> keys =
                binder.bind(KEYS, Bindable.mapOf(String.class, Object.class)).orElse(Map.of());
        keys.forEach((id, key) -> {
            if (!(key instanceof Map<?, ?> settings)) {
                throw new UnsafeSettings(
                        KEYS + "." + id + " takes no value of its own.", "Set its .secret and its .role.");
            }
            for (Object name : settings.keySet()) {
                if (!KEY_SETTINGS.contains(
                        ConfigurationPropertyName.adapt(name.toString(), '.').toString())) {
                    throw new UnsafeSettings(
                            KEYS + "." + id + "." + name + " is no setting.", "A key has " + KEY_SETTINGS + ".");
                }
            }
        });
    }

    private void checkIssuer() {
        boolean hasSigningKeys = isSet(binder, SecuritySettings.JWT + ".jwk-set-uri")
                || isSet(binder, SecuritySettings.JWT + ".public-key-location");
        if (hasSigningKeys && !isSet(binder, ISSUER)) {
            throw new UnsafeSettings("Signing keys for tokens are set, but no issuer.", "Set " + ISSUER + ".");
        }
        if (isSet(binder, ISSUER) && !isSet(binder, SecuritySettings.JWT + ".audiences")) {
            throw new UnsafeSettings(
                    "An issuer is set but no audience, so its tokens for any other service would be accepted.",
                    "Set " + SecuritySettings.JWT + ".audiences.");
        }
    }

    private void keepOnLoopback(String setting) {
        if (!isSet(binder, setting)) {
            environment
                    .getPropertySources()
                    .addFirst(new MapPropertySource("loopback " + setting, Map.of(setting, "127.0.0.1")));
        } else if (!binder.bind(setting, InetAddress.class).get().isLoopbackAddress()) {
            throw new UnsafeSettings(
                    setting + " is not a loopback address, and no API keys and no issuer are set: anybody who"
                            + " reached Tidemark would be an admin.",
                    "Set " + KEYS + ".<id>.secret and .role, or " + ISSUER + "; or remove " + setting + ".");
        }
    }

    private static Map<String, SecuritySettings.KeySettings> keys(Binder binder) {
        return binder.bindOrCreate(SecuritySettings.PREFIX, SecuritySettings.class)
                .keys();
    }

    private static boolean isSet(Binder binder, String setting) {
        return binder.bind(setting, Bindable.listOf(String.class)).orElse(List.of()).stream()
                .anyMatch(value -> !value.isBlank());
    }
}
