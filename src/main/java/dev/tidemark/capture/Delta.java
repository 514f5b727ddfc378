package dev.tidemark.capture;

import dev.tidemark.source.Filter;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How an entity's changes are found, with only the settings that its method has. {@link DeltaSpec} is its JSON. */
public sealed interface Delta {

    DeltaMethod method();

    /** The conditions that together mark a row as deleted; empty if no row ever is. */
    List<Filter> deletion();

    /** Whether each row is an amount to add, and must come exactly once. */
    default boolean additive() {
        return false;
    }

    /** Whether deltas are backed by a comparison with a ledger of what was sent. */
    default boolean reconciles() {
        return false;
    }

    /** Whether the source is compared with a ledger, behind the capture or in its place. */
    default boolean compares() {
        return reconciles() || this instanceof Compare;
    }

    /** NUMERIC, CALDAY or TIMESTAMP. The safety intervals are in counts, days or seconds. */
    record Pointer(
            DeltaMethod method,
            String field,
            @Nullable String timeField,
            @Nullable String fallbackField,
            @Nullable String zone,
            @Nullable String rangeBy,
            boolean additive,
            long safetyUpper,
            long safetyLower,
            boolean guard,
            List<Filter> deletion,
            boolean reconciles)
            implements Delta {

        public static Pointer of(CapturedEntity entity) {
            return (Pointer) entity.delta();
        }

        /** The columns that the pointer reads. */
        public List<String> columns() {
            return Stream.of(field, timeField, fallbackField, rangeBy)
                    .filter(Objects::nonNull)
                    .toList();
        }
    }

    /** A method that is told of each change to a table. */
    sealed interface OnTables extends Delta {
        static OnTables of(CapturedEntity entity) {
            return (OnTables) entity.delta();
        }

        /** The tables under a view or a query; null for an entity that is itself a table. */
        @Nullable
        List<DeltaSpec.BaseTable> tables();

        OnTables withTables(@Nullable List<DeltaSpec.BaseTable> resolved);
    }

    record Trigger(@Nullable List<DeltaSpec.BaseTable> tables, List<Filter> deletion, boolean reconciles)
            implements OnTables {
        @Override
        public DeltaMethod method() {
            return DeltaMethod.TRIGGER;
        }

        @Override
        public Trigger withTables(@Nullable List<DeltaSpec.BaseTable> resolved) {
            return new Trigger(resolved, deletion, reconciles);
        }
    }

    record Log(@Nullable List<DeltaSpec.BaseTable> tables, List<Filter> deletion, boolean reconciles)
            implements OnTables {
        @Override
        public DeltaMethod method() {
            return DeltaMethod.LOG;
        }

        @Override
        public Log withTables(@Nullable List<DeltaSpec.BaseTable> resolved) {
            return new Log(resolved, deletion, reconciles);
        }
    }

    record Compare(List<Filter> deletion) implements Delta {
        @Override
        public DeltaMethod method() {
            return DeltaMethod.COMPARE;
        }
    }

    record Odp(List<Filter> deletion) implements Delta {
        @Override
        public DeltaMethod method() {
            return DeltaMethod.ODP;
        }
    }

    record None(List<Filter> deletion) implements Delta {
        @Override
        public DeltaMethod method() {
            return DeltaMethod.NONE;
        }
    }
}
