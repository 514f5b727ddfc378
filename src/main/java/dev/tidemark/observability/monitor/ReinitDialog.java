package dev.tidemark.observability.monitor;

import dev.tidemark.definition.subscription.InitMode;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.Subscription;
import org.jspecify.annotations.Nullable;

/**
 * Says what a reinit will do to one subscription, before a person confirms it.
 *
 * @param reinit the consequences of a plain reinit
 * @param load the consequences of a load of all rows; null where a plain reinit is one
 */
record ReinitDialog(String reinit, @Nullable String load) {
    private static final String USE_LOAD = " To lose nothing, go back and choose “Load all rows”.";

    /** @param additive whether the reader adds up the entity's rows */
    static ReinitDialog of(Subscription subscription, boolean additive) {
        String load = "The next run is an initial load of all rows, which replaces the reader's copy.";
        if (subscription.consumer() == Subscription.Consumer.APPENDING_TARGET) {
            load = "The next run is an initial load of all rows. The target appends them, so it gets every row again.";
        } else if (additive) {
            load += " Rows that the source no longer has are lost from the reader's sums.";
        }
        String partial = partialReinit(subscription.settings());
        return partial == null ? new ReinitDialog(load, null) : new ReinitDialog(partial + USE_LOAD, load);
    }

    private static @Nullable String partialReinit(Settings settings) {
        if (settings.startPointerText() != null) {
            return "The pointer goes back to " + settings.startPointerText() + ", and only rows beyond it are read."
                    + " Deletes and changes to older rows that no run has read yet are lost.";
        }
        if (settings.initMode() == InitMode.WITHOUT_DATA) {
            return "Nothing is loaded. The changes that no run has read yet are lost, and deltas start with the next run.";
        }
        if (settings.initMode() == InitMode.FILTERED) {
            return "Only the rows that initFilters match are loaded."
                    + " Deletes and changes to other rows that no run has read yet are lost.";
        }
        return null;
    }
}
