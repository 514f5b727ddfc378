package dev.tidemark.sink;

import java.util.Collections;
import java.util.List;

/**
 * An installation with those that it is a restored or cloned copy of. Relatives have the same targets, so only one of
 * them may write: an elder always, and any other only while its relatives are silent.
 */
public record Ancestry(String installation, List<String> predecessors) {
    public boolean descendsFrom(String other) {
        return predecessors.contains(other);
    }

    public boolean isRelatedTo(Ancestry other) {
        return descendsFrom(other.installation)
                || other.descendsFrom(installation)
                || !Collections.disjoint(predecessors, other.predecessors);
    }

    /**
     * Whether this installation must leave a target to another one that shows signs of life there.
     *
     * @param incumbent whether this one shows them too, which decides between two copies of the same original
     */
    public boolean yieldsTo(Ancestry living, boolean incumbent) {
        if (living.installation.equals(installation) || living.descendsFrom(installation)) {
            return false;
        }
        return descendsFrom(living.installation) || (!incumbent && isRelatedTo(living));
    }
}
