package dev.tidemark.capture.pointer;

import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The combinations of {@code delta} fields that cannot work on any source. */
final class PointerRules {
    private static final long CENTURY_IN_DAYS = 36_500;

    private PointerRules() {}

    static void enforce(DeltaSpec delta) {
        DeltaMethod method = delta.method();
        refuseIf(delta.field() == null, method + " needs delta.field: the column that grows with every change.");
        refuseIf(delta.tables() != null, "delta.tables is only for TRIGGER. A pointer reads a view or query as it is.");
        refuseIf(
                delta.timeField() != null && method != DeltaMethod.TIMESTAMP, "delta.timeField is only for TIMESTAMP.");
        refuseIf(delta.rangeBy() != null && method != DeltaMethod.NUMERIC, "delta.rangeBy is only for NUMERIC.");
        refuseIf(delta.zone() != null && method == DeltaMethod.NUMERIC, "delta.zone is only for CALDAY and TIMESTAMP.");
        checkInterval(method, "safetyUpper", delta.safetyUpper());
        checkInterval(method, "safetyLower", delta.safetyLower());
        if (delta.additive()) {
            refuseWithAdditive(
                    Objects.requireNonNullElse(delta.safetyLower(), 0L) > 0, "safetyLower", "reads rows again");
            refuseWithAdditive(delta.fallbackField() != null, "fallbackField", "reads a row again once it changes");
            refuseWithAdditive(!delta.deletion().isEmpty(), "deletedWhen", "takes rows back");
            refuseWithAdditive(delta.reconciles(), "reconcile", "sends rows again");
        }
    }

    private static void checkInterval(DeltaMethod method, String name, @Nullable Long interval) {
        long largest = switch (method) {
            case CALDAY -> CENTURY_IN_DAYS;
            case TIMESTAMP -> Duration.ofDays(CENTURY_IN_DAYS).toSeconds();
            default -> Long.MAX_VALUE;
        };
        refuseIf(
                interval != null && (interval < 0 || interval > largest),
                "delta." + name + " must be from 0 to " + largest + ".");
    }

    private static void refuseWithAdditive(boolean present, String name, String effect) {
        refuseIf(
                present,
                "ADDITIVE counts each row once, but delta." + name + " " + effect
                        + ". Leave it out, or use NEW_STATUS.");
    }

    private static void refuseIf(boolean wrong, String detail) {
        if (wrong) {
            throw ProblemCode.INVALID_DEFINITION.because(detail);
        }
    }
}
