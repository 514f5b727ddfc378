package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Findings;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.input.Names;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import dev.tidemark.source.Sources;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** The defined entities. */
@Service
public class Entities {
    public record Defined(DefinedEntity entity, boolean created) {}

    private final EntityRepository records;
    private final DefinitionCheck check;
    private final Sources sources;
    private final Installation installation;
    private final TransactionTemplate transaction;
    private final ApplicationEventPublisher events;
    private final Clock clock;

    Entities(
            EntityRepository records,
            DefinitionCheck check,
            Sources sources,
            Installation installation,
            TransactionTemplate transaction,
            ApplicationEventPublisher events,
            Clock clock) {
        this.records = records;
        this.check = check;
        this.sources = sources;
        this.installation = installation;
        this.transaction = transaction;
        this.events = events;
        this.clock = clock;
    }

    public DefinedEntity get(String name) {
        return record(name).view();
    }

    EntityRecord record(String name) {
        return records.findByName(Names.requireValid("entity", name)).orElseThrow(() -> unknown(name));
    }

    /** Lists the entities whose names sort after this one. */
    public Stream<DefinedEntity> following(String after) {
        return records.findByNameGreaterThanOrderByName(after).stream().map(EntityRecord::view);
    }

    /** Keeps the entity as the caller saw it until the transaction ends. */
    @Transactional(propagation = Propagation.MANDATORY)
    public void hold(DefinedEntity seen) {
        DefinedEntity now = records.findLockedByName(seen.name())
                .orElseThrow(() -> unknown(seen.name()))
                .view();
        if (!now.definition().continues(seen.definition())) {
            throw ProblemCode.CONFLICT.because("The entity '" + seen.name() + "' has just been redefined. Ask again.");
        }
    }

    public CapturedEntity captured(DefinedEntity entity) {
        Definition definition = entity.definition();
        return new CapturedEntity(
                installation.name(),
                entity.name(),
                sources.get(definition.connection()),
                definition.origin(),
                definition.keyColumns(),
                definition.delta().parse());
    }

    /** The entity as {@link #define} would make it anew. Nothing is stored. */
    public DefinedEntity check(String name, Definition typed) {
        return new EntityRecord(name, check.check(name, typed, null, new Findings()), clock.instant()).view();
    }

    public Defined define(String name, Definition typed) {
        return define(name, typed, new Findings());
    }

    public Defined define(String name, Definition typed, Findings findings) {
        EntityRecord stored =
                records.findByName(Names.requireValid("entity", name)).orElse(null);
        DefinitionCheck.Result checked = check.check(name, typed, stored, findings);
        return transaction.execute(status -> {
            records.lockName(name);
            EntityRecord record = records.findLockedByName(name).orElse(null);
            if (record == null) {
                return new Defined(
                        records.save(new EntityRecord(name, checked, clock.instant()))
                                .view(),
                        true);
            }
            if (!checked.definition().continues(record.view().definition())) {
                events.publishEvent(new EntityInvalidating(name));
            }
            Map<String, Mask> before = record.binding()
                    .follow(checked.binding().lineage())
                    .binding()
                    .presentMasks();
            record.redefine(checked, clock.instant());
            if (!before.equals(checked.definition().masks())) {
                events.publishEvent(
                        new MasksChanged(name, before, checked.definition().masks()));
            }
            return new Defined(record.view(), false);
        });
    }

    /** Returns whether the entity existed. */
    public boolean delete(String name) {
        Names.requireValid("entity", name);
        return transaction.execute(status -> {
            Optional<EntityRecord> record = records.findLockedByName(name);
            record.ifPresent(found -> {
                events.publishEvent(new EntityInvalidating(name));
                records.delete(found);
            });
            return record.isPresent();
        });
    }

    private static Problem unknown(String name) {
        return ProblemCode.NOT_FOUND.because(
                "There is no entity '" + name + "'. PUT /api/v1/entities/" + name + " defines it.");
    }
}
