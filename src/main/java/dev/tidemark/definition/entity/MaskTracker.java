package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.input.Json;
import dev.tidemark.rows.Masking;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Snapshot;
import java.time.Clock;
import java.util.Set;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Keeps masks on their columns while a source changes. Every read of rows gets its {@link Masking} from here. */
@Service
public class MaskTracker {
    private final Entities entities;
    private final EntityRepository records;
    private final Installation installation;
    private final TransactionTemplate transaction;
    private final Clock clock;

    MaskTracker(
            Entities entities,
            EntityRepository records,
            Installation installation,
            TransactionTemplate transaction,
            Clock clock) {
        this.entities = entities;
        this.records = records;
        this.installation = installation;
        this.transaction = transaction;
        this.clock = clock;
    }

    /** Asks the source only if the entity has masks. */
    public MaskedEntity current(String name) {
        EntityRecord seen = entities.record(name);
        if (seen.binding().masks().isEmpty()) {
            return unmasked(seen.view());
        }
        CapturedEntity captured = entities.captured(seen.view());
        try (Snapshot snapshot = captured.source().snapshot(captured.origin(), new Cancellation())) {
            return current(seen, snapshot);
        }
    }

    MaskedEntity current(EntityRecord seen, Snapshot snapshot) {
        DefinedEntity entity = seen.view();
        MaskBinding before = seen.binding();
        if (before.masks().isEmpty()) {
            return unmasked(entity);
        }
        MaskBinding.Followed followed = before.follow(snapshot.lineage());
        MaskBinding binding = followed.binding();
        Masking masking = installation
                .masking(binding.masks())
                .declaring(entity.definition().decimalTypes())
                .checkedFor(binding.lineage().columns());
        MaskedEntity masked = new MaskedEntity(entity, masking, followed.suspects(), binding.lineage());
        // While there is a doubt the old binding stays, so that the doubt ends if the change is undone.
        if (followed.suspects().isEmpty() && masked.maskedKey().isEmpty() && !binding.equals(before)) {
            transaction.executeWithoutResult(status -> records.findLockedByName(entity.name())
                    .filter(now ->
                            now.binding().equals(before) && Json.same(now.view().definition(), entity.definition()))
                    .ifPresent(now -> now.follow(
                            binding, masking.applyTo(snapshot.relation().columns()), clock.instant())));
        }
        return masked;
    }

    private MaskedEntity unmasked(DefinedEntity entity) {
        Definition definition = entity.definition();
        return new MaskedEntity(
                entity, installation.masking(definition.masks()).declaring(definition.decimalTypes()), Set.of(), null);
    }
}
