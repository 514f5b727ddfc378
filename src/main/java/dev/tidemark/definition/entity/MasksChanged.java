package dev.tidemark.definition.entity;

import dev.tidemark.rows.Mask;
import java.util.Map;

/** Published in the transaction in which an admin changes an entity's masks, while the entity is locked. */
public record MasksChanged(String entity, Map<String, Mask> before, Map<String, Mask> after) {

    /** Whether rows that were read before may show what is hidden now. Names do not tell which: the column may have had another. */
    public boolean hidesMore() {
        return !Mask.hideAll(before, after);
    }
}
