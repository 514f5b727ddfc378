package dev.tidemark.http;

import java.util.Collection;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The {@code status} parameter of a list. */
public final class StatusFilter {
    public static final String DESCRIPTION = "Only those with one of these statuses";

    private StatusFilter() {}

    /** Gives all statuses if none is named. A stray comma arrives as null. */
    public static <S extends Enum<S>> Set<S> of(Class<S> type, @Nullable Collection<@Nullable S> named) {
        Set<S> wanted = EnumSet.noneOf(type);
        if (named != null) {
            named.stream().filter(Objects::nonNull).forEach(wanted::add);
        }
        return wanted.isEmpty() ? EnumSet.allOf(type) : wanted;
    }
}
