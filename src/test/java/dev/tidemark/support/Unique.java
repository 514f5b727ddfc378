package dev.tidemark.support;

import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Names that no other test uses. They are valid in SQL without quotes, and in the API. */
public final class Unique {
    private static final String JVM = Integer.toString(new Random().nextInt(36 * 36 * 36 * 36), 36);
    private static final AtomicInteger COUNTER = new AtomicInteger();

    private Unique() {}

    public static String name(String prefix) {
        return prefix + "_" + JVM + "_" + COUNTER.incrementAndGet();
    }
}
