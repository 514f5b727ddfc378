package dev.tidemark.replication.plan;

import dev.tidemark.capture.DeltaSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The delta method of one table.
 *
 * @param reason why no better one was taken, and what would allow it
 * @param pinnable whether it can read the table at the instant of the others
 * @param automatic whether AUTO chose it
 */
public record MethodChoice(DeltaSpec delta, @Nullable String reason, boolean pinnable, boolean automatic) {
    MethodChoice chosenAfter(List<String> obstacles) {
        return new MethodChoice(delta, obstacles.isEmpty() ? null : String.join(" ", obstacles), pinnable, true);
    }
}
