package dev.tidemark.http;

import java.util.function.Predicate;

/**
 * Who sent a request. The security filters put it in the request attribute {@link #ATTRIBUTE}.
 *
 * @param subscribers the subscriber names that the caller may see
 * @param entities the entity names that the caller may see
 * @param replications the same for replications
 */
public record Caller(
        String name, Predicate<String> subscribers, Predicate<String> entities, Predicate<String> replications) {
    public static final String ATTRIBUTE = "dev.tidemark.caller";

    /** Makes a browser ask for a key, or send the one that it keeps for this realm. */
    public static final String BASIC_CHALLENGE = "Basic realm=\"Tidemark\", charset=\"UTF-8\"";

    public boolean sees(String entity) {
        return entities.test(entity);
    }

    public boolean sees(String entity, String subscriber) {
        return entities.test(entity) && subscribers.test(subscriber);
    }
}
