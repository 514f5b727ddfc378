package dev.tidemark.input;

import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.context.properties.BoundConfigurationProperties;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Finds the slips in settings under {@code tidemark} that Spring passes over in silence. */
@Component
class MistypedSettings implements SmartInitializingSingleton {
    private static final Logger LOG = LoggerFactory.getLogger(MistypedSettings.class);
    private static final ConfigurationPropertyName OURS = ConfigurationPropertyName.of("tidemark");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]+}");

    /** Declarations are not bound like settings, and a slip in one stops the start. */
    private static final Pattern DECLARATION =
            Pattern.compile("tidemark(entities|stagingareas|characteristics|subscriptions|replications).*");

    private final Environment environment;
    private final BoundConfigurationProperties bound;

    MistypedSettings(Environment environment, BoundConfigurationProperties bound) {
        this.environment = environment;
        this.bound = bound;
    }

    @Override
    public void afterSingletonsInstantiated() {
        bound.getAll().values().forEach(this::requireResolved);
        List<String> unknown = unknownNames();
        // Not refused: scripts and Kubernetes set TIDEMARK_* variables of their own.
        if (!unknown.isEmpty()) {
            LOG.warn("These are no settings of Tidemark, and have no effect. Check their spelling: {}", unknown);
        }
    }

    List<String> unknownNames() {
        Set<String> read =
                bound.getAll().keySet().stream().map(MistypedSettings::letters).collect(Collectors.toSet());
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .filter(IterableConfigurationPropertySource.class::isInstance)
                .flatMap(source -> ((IterableConfigurationPropertySource) source).stream())
                .filter(name -> OURS.isAncestorOf(name) && !read.contains(letters(name)))
                .filter(name -> !DECLARATION.matcher(letters(name)).matches())
                .map(ConfigurationPropertyName::toString)
                .distinct()
                .sorted()
                .toList();
    }

    /** Spring keeps the placeholder of a missing variable as the value, which would make a key public. */
    private void requireResolved(ConfigurationProperty setting) {
        String value = environment.resolvePlaceholders(setting.getValue().toString());
        if (OURS.isAncestorOf(setting.getName())
                && PLACEHOLDER.matcher(value.strip()).matches()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    setting.getName() + " names a variable that is not set. Set the variable, or give the value.");
        }
    }

    /** An environment variable cannot tell a dot from a dash. */
    private static String letters(ConfigurationPropertyName name) {
        return name.toString().replaceAll("[.\\-_\\[\\]]", "");
    }
}
