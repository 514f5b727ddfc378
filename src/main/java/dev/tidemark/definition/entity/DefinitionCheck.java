package dev.tidemark.definition.entity;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.Findings;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.rows.Mask;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Filters;
import dev.tidemark.source.Lineage;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Checks a definition against its source. What depends on the delta method is the capture's to check. */
@Component
class DefinitionCheck {
    record Result(Definition definition, List<Column> columns, List<String> warnings, MaskBinding binding) {}

    private static final Set<Relation.Kind> COMPUTED =
            Set.of(Relation.Kind.QUERY, Relation.Kind.VIEW, Relation.Kind.MATERIALIZED_VIEW, Relation.Kind.FUNCTION);

    private final Sources sources;
    private final Captures captures;
    private final Filters filters;
    private final Installation installation;

    DefinitionCheck(Sources sources, Captures captures, Filters filters, Installation installation) {
        this.sources = sources;
        this.captures = captures;
        this.filters = filters;
        this.installation = installation;
    }

    Result check(String name, Definition typed, @Nullable EntityRecord stored, Findings findings) {
        if (typed.connection() == null) {
            throw invalid("Give the connection. GET /api/v1/connections lists them.");
        }
        if (typed.delta() == null || typed.delta().method() == null) {
            throw invalid("Give delta.method, one of " + Arrays.toString(DeltaMethod.values()) + ".");
        }

        Source source = sources.get(typed.connection());
        Relation relation = findings.describe(source, typed.origin());
        List<String> key = key(typed, relation);
        List<Filter> deletion = filters.resolve(
                typed.delta().deletedWhen(), column -> relation.column(column).name());
        Delta delta = typed.delta().parse(deletion);

        CapturedEntity draft = new CapturedEntity(installation.name(), name, source, relation.origin(), key, delta);
        Captures.Resolved checked = captures.resolve(
                draft,
                relation,
                typed.delta().reconcile(),
                stored == null ? null : stored.view().definition().delta(),
                findings);
        CapturedEntity entity = draft.with(checked.delta().parse());
        Definition unmasked =
                Definition.of(entity, byExactName("decimals", typed.decimalTypes(), relation), checked.delta());
        unmasked.decimalTypes().forEach((column, type) -> type.requireValidFor(relation.column(column)));
        Probe.read(entity, deletion);
        List<String> warnings = new ArrayList<>(relation.warnings());
        warnings.addAll(checked.warnings());
        MaskBinding binding = bind(byExactName("mask", typed.masks(), relation), entity, relation, stored, warnings);
        for (String column : unmasked.unmaskableColumns()) {
            if (binding.masks().containsKey(column)) {
                throw invalid("The column '" + column + "' is part of the key or the pointer, so it cannot be masked.");
            }
        }
        captures.setupOf(entity).checkMasks(entity, relation, binding.masks().keySet());
        List<Column> columns = installation
                .masking(binding.masks())
                .declaring(unmasked.decimalTypes())
                .applyTo(relation.columns());
        undeclaredDecimals(relation, columns).ifPresent(warnings::add);
        return new Result(
                unmasked.withMasks(binding.presentMasks()),
                columns,
                warnings.stream().distinct().toList(),
                binding);
    }

    /** Adds to {@code warnings} what the admin may not know of the source's changes since the last definition. */
    private static MaskBinding bind(
            Map<String, Mask> declared,
            CapturedEntity entity,
            Relation relation,
            @Nullable EntityRecord stored,
            List<String> warnings) {
        if (declared.isEmpty()) {
            return MaskBinding.of(Lineage.ofNames(relation.columns()), declared);
        }
        Lineage lineage;
        try (Snapshot snapshot = entity.source().snapshot(entity.origin(), new Cancellation())) {
            lineage = snapshot.lineage();
        }
        if (stored == null
                || stored.binding().masks().isEmpty()
                || !stored.view().definition().origin().equals(entity.origin())) {
            return MaskBinding.of(lineage, declared);
        }
        MaskBinding.Followed followed = stored.binding().follow(lineage);
        MaskBinding binding = followed.binding().redefined(declared);
        binding.inherited()
                .forEach((name, first) -> warnings.add("The column '" + name + "' is masked because it was named '"
                        + first + "'. To uncover it, name it in the mask once, and then leave it out."));
        List<String> released = followed.suspects().stream()
                .filter(name -> !binding.masks().containsKey(name))
                .toList();
        if (!released.isEmpty()) {
            warnings.add("The source has changed, and this definition gives the columns " + released + " unmasked.");
        }
        return binding;
    }

    /** A table's owner chose an unbounded decimal, but a computed one loses its precision unasked. */
    private static Optional<String> undeclaredDecimals(Relation relation, List<Column> columns) {
        List<String> unbounded = Column.names(columns.stream()
                .filter(column -> column.type() == ColumnType.DECIMAL && column.precision() == null && !column.array())
                .toList());
        return unbounded.isEmpty() || !COMPUTED.contains(relation.kind())
                ? Optional.empty()
                : Optional.of("The decimals " + unbounded
                        + " have no precision, so Parquet holds them as text. Declare one like \"decimals\":{"
                        + Json.write(unbounded.get(0)) + ":{\"precision\":18,\"scale\":2}}.");
    }

    private static List<String> key(Definition typed, Relation relation) {
        List<String> key = typed.keyColumns().isEmpty()
                ? relation.primaryKey()
                : typed.keyColumns().stream()
                        .map(column -> relation.column(column).name())
                        .toList();
        if (Set.copyOf(key).size() < key.size()) {
            throw invalid("The key names a column twice.");
        }
        DeltaSpec delta = typed.delta();
        boolean needsKey = !delta.deletion().isEmpty() || !(delta.additive() || delta.method() == DeltaMethod.NONE);
        if (key.isEmpty() && needsKey) {
            throw invalid("There is no primary key, and " + delta.method()
                    + " needs a key to tell which row changed. Give \"key\" with the columns that identify a row.");
        }
        return key;
    }

    private static <T> Map<String, T> byExactName(String field, Map<String, T> typed, Relation relation) {
        Map<String, T> byName = new TreeMap<>();
        typed.forEach((column, value) -> {
            String exact = relation.column(column).name();
            if (byName.put(exact, value) != null) {
                throw invalid("The field '" + field + "' names the column '" + exact + "' twice.");
            }
        });
        return byName;
    }

    private static Problem invalid(String detail) {
        return ProblemCode.INVALID_DEFINITION.because(detail);
    }
}
