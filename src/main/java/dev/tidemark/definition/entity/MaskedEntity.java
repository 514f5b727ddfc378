package dev.tidemark.definition.entity;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Masking;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Lineage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An entity with its masks as they apply to the source at this moment. */
public final class MaskedEntity {
    private final DefinedEntity entity;
    private final Masking masking;
    private final Set<String> suspects;
    private final @Nullable Lineage lineage;

    /** @param suspects the unmasked columns that may hold what a mask is meant to hide */
    MaskedEntity(DefinedEntity entity, Masking masking, Set<String> suspects, @Nullable Lineage lineage) {
        this.lineage = lineage;
        this.entity = entity;
        this.masking = masking;
        this.suspects = suspects;
    }

    /** What the masks were checked against; null if the entity has none. */
    public @Nullable Lineage lineage() {
        return lineage;
    }

    /** The unmasked columns that may hold what a mask is meant to hide. */
    public Set<String> suspects() {
        return suspects;
    }

    /** Whether the source has the column now. Only an entity with masks can tell. */
    public boolean hasColumn(String name) {
        return lineage != null && lineage.columns().contains(name);
    }

    public DefinedEntity entity() {
        return entity;
    }

    /**
     * The masking for one read. Refuses a read that could show masked values, or let them be guessed.
     *
     * @param projection empty for all columns
     */
    public Masking maskingFor(List<String> projection, List<Filter> filters) {
        List<String> filtered = filters.stream().flatMap(Filter::fields).toList();
        List<String> exposed = suspects.stream()
                .filter(name -> projection.isEmpty()
                        || projection.contains(name)
                        || filtered.contains(name)
                        || entity.definition().unmaskableColumns().contains(name))
                .toList();
        if (!exposed.isEmpty()) {
            throw untilRedefined("The source has changed, and it cannot be known whether " + exposed
                    + " now hold the values of the masked columns "
                    + entity.definition().masks().keySet() + ".");
        }
        Optional<String> key = maskedKey();
        if (key.isPresent()) {
            throw untilRedefined(
                    "A masked column was renamed to '" + key.get() + "', which is part of the key or the pointer.");
        }
        filtered.stream().filter(masking::covers).findFirst().ifPresent(name -> {
            throw DefinedEntity.maskedFilter(name);
        });
        return masking.checkedExcept(suspects);
    }

    Optional<String> maskedKey() {
        return entity.definition().unmaskableColumns().stream()
                .filter(masking::covers)
                .findFirst();
    }

    private Problem untilRedefined(String cause) {
        return ProblemCode.INVALID_DEFINITION.because(cause + " No row is given until an admin has checked the mask and"
                + " defined the entity again with PUT /api/v1/entities/" + entity.name() + ".");
    }
}
