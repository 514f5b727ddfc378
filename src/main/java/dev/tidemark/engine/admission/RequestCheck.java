package dev.tidemark.engine.admission;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.RunType;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.subscription.PackageLimits;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.run.RunRequest;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Filters;
import java.util.List;
import java.util.Objects;
import org.springframework.stereotype.Component;

/** Checks what a caller asks of a run, and spells it one way, so that two requests can be compared. */
@Component
class RequestCheck {
    private final Entities entities;
    private final Captures captures;
    private final Filters filters;
    private final PackageLimits packages;

    RequestCheck(Entities entities, Captures captures, Filters filters, PackageLimits packages) {
        this.entities = entities;
        this.captures = captures;
        this.filters = filters;
        this.packages = packages;
    }

    RunRequest check(SubscriptionId id, RunRequest typed) {
        packages.check(typed.packageRows(), typed.packageBytes());
        RunType type = Objects.requireNonNullElse(typed.type(), RunType.DELTA);

        if (type == RunType.INIT) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "A subscription's first DELTA is its INIT. For another, POST " + id.path() + "/reinit.");
        }
        if (typed.isNarrowed() && type != RunType.FULL) {
            throw ProblemCode.INVALID_REQUEST.because("Only a FULL run takes its own columns and filters: a " + type
                    + " that held rows back would lose them. Set them on the subscription.");
        }
        if (type == RunType.DELTA && typed.until() == null) {
            return new RunRequest(type, null, typed.packageRows(), typed.packageBytes(), null, null);
        }
        DefinedEntity entity = entities.get(id.entity());
        CapturedEntity captured = entities.captured(entity);
        requireOffered(type, typed, captured);
        List<String> columns = entity.projection(typed.columns());
        List<Filter> own = filters.resolve(typed.filters(), entity::filterColumn);
        return new RunRequest(
                type,
                typed.untilText(),
                typed.packageRows(),
                typed.packageBytes(),
                columns.isEmpty() ? null : columns,
                own.isEmpty() ? null : own);
    }

    private void requireOffered(RunType type, RunRequest typed, CapturedEntity captured) {
        DeltaMethod method = captured.delta().method();
        if (typed.until() != null && (!method.isPointer() || type != RunType.DELTA)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "until bounds a DELTA of NUMERIC, CALDAY or TIMESTAMP, and this is a " + type + " of " + method
                            + ". Leave it out.");
        }
        boolean offered = switch (type) {
            case RECONCILE -> captured.delta().reconciles();
            case REPEAT -> captures.of(captured).extraRunTypes().contains(type);
            default -> true;
        };
        if (!offered) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    type == RunType.RECONCILE
                            ? "RECONCILE needs an entity with delta.reconcile true."
                            : method + " cannot REPEAT a range from the source. Use recovery, rewind or a FULL run.");
        }
    }
}
