package dev.tidemark.http;

import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code Prefer: wait=N} header of RFC 7240, which has a server ignore what it does not understand. */
public final class Prefer {
    private static final Duration DEFAULT_WAIT = Duration.ofSeconds(25);
    private static final long LONGEST_WAIT_SECONDS = 3600;
    private static final Pattern WAIT = Pattern.compile("(?i)(?:^|,)\\s*wait\\s*=\\s*\"?(\\d{1,18})");

    private Prefer() {}

    public static Duration waitOf(@Nullable String header) {
        String preferences = Objects.requireNonNullElse(header, "");
        Matcher wait = WAIT.matcher(preferences);
        if (wait.find()) {
            return Duration.ofSeconds(Math.min(Long.parseLong(wait.group(1)), LONGEST_WAIT_SECONDS));
        }
        return preferences.toLowerCase(Locale.ROOT).contains("respond-async") ? Duration.ZERO : DEFAULT_WAIT;
    }
}
