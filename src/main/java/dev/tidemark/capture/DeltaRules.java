package dev.tidemark.capture;

import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The combinations of {@code delta} fields that cannot work on any source. */
final class DeltaRules {
    private static final long CENTURY_IN_DAYS = 36_500;

    private DeltaRules() {}

    static void enforce(DeltaSpec delta) {
        DeltaMethod method = delta.method();
        refuseIf(
                delta.tables() != null && !method.watchesTables(),
                "delta.tables belongs to TRIGGER and LOG, not to " + method + ". Leave it out.");
        if (method.isPointer()) {
            checkPointer(delta);
        } else {
            refusePointerFields(delta);
        }
    }

    private static void refusePointerFields(DeltaSpec delta) {
        DeltaMethod method = delta.method();
        Map<String, Boolean> given = new TreeMap<>(Map.of(
                "field", delta.field() != null,
                "timeField", delta.timeField() != null,
                "fallbackField", delta.fallbackField() != null,
                "zone", delta.zone() != null,
                "rangeBy", delta.rangeBy() != null,
                "type ADDITIVE", delta.additive(),
                "safetyUpper", Objects.requireNonNullElse(delta.safetyUpper(), 0L) != 0,
                "safetyLower", Objects.requireNonNullElse(delta.safetyLower(), 0L) != 0));
        given.forEach((field, present) -> refuseIf(
                present,
                "delta." + field + " belongs to NUMERIC, CALDAY and TIMESTAMP, not to " + method + ". Leave it out."));
        refuseIf(
                delta.reconciles() && !method.watchesTables(),
                "delta.reconcile belongs to NUMERIC, CALDAY, TIMESTAMP, TRIGGER and LOG, not to " + method
                        + ". Leave it out.");
    }

    private static void checkPointer(DeltaSpec delta) {
        DeltaMethod method = delta.method();
        refuseIf(delta.field() == null, method + " needs delta.field: the column that grows with every change.");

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
