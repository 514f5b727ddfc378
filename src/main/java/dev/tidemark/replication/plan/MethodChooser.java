package dev.tidemark.replication.plan;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.DeltaMethod;
import dev.tidemark.capture.DeltaSpec;
import dev.tidemark.capture.Findings;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Takes for a table the best delta method that is possible and safe. */
@Component
class MethodChooser {
    private static final List<ReplicationDefinition.ReplicationMethod> BETTER_THAN_COMPARING =
            List.of(ReplicationDefinition.ReplicationMethod.LOG, ReplicationDefinition.ReplicationMethod.TRIGGER);

    private final Captures captures;

    MethodChooser(Captures captures) {
        this.captures = captures;
    }

    MethodChoice choose(
            ReplicationDefinition.ReplicationMethod wanted,
            @Nullable DeltaSpec own,
            CapturedEntity table,
            Relation relation,
            Findings findings) {
        if (own != null) {
            return take(own, table, null);
        }
        if (table.key().isEmpty()) {
            return take(
                    spec("NONE"),
                    table,
                    "The table has no key, so each run reads all of it, and a change replaces its copy. A primary key, or a key under overrides, would allow deltas.");
        }
        if (wanted != ReplicationDefinition.ReplicationMethod.AUTO) {
            return take(spec(wanted.name()), table, null);
        }
        List<String> obstacles = new ArrayList<>();
        for (ReplicationDefinition.ReplicationMethod method : BETTER_THAN_COMPARING) {
            try {
                DeltaSpec delta = spec(method.name());
                requireSafe(table.with(delta.parse()), relation, findings);
                return take(delta, table, null).chosenAfter(obstacles);
            } catch (Problem problem) {
                if (problem.code().retryable()) {
                    throw problem;
                }
                obstacles.add("Not " + method + ": " + problem.detail());
            }
        }
        return take(spec("COMPARE"), table, null).chosenAfter(obstacles);
    }

    private void requireSafe(CapturedEntity table, Relation relation, Findings findings) {
        Source source = table.source();
        if (relation.kind() != Relation.Kind.TABLE && relation.kind() != Relation.Kind.PARTITIONED_TABLE) {
            throw refusal("It is not a table that the source stores.");
        }
        if (table.delta().method() == DeltaMethod.TRIGGER && !source.vendor().equals("postgresql")) {
            throw refusal("AUTO puts triggers only into PostgreSQL.");
        }
        if (source.settings().install() == ConnectionSettings.Install.MANUAL) {
            throw refusal(
                    "The connection has install MANUAL. Name the method, and have the DBA run the capture-script.");
        }
        if (!captures.of(table).canPin()) {
            throw refusal("It cannot read this source's tables at one instant.");
        }
        List<String> grants = captures.setupOf(table).authorization(table).stream()
                .filter(privilege -> !privilege.held())
                .map(Privilege::remedy)
                .distinct()
                .toList();
        if (!grants.isEmpty()) {
            throw refusal("It needs " + String.join("; ", grants) + ".");
        }
        findings.check(captures.setupOf(table), table, relation);
    }

    private MethodChoice take(DeltaSpec delta, CapturedEntity table, @Nullable String reason) {
        if (delta.method() == null) {
            throw refusal("Give delta.method, or leave delta out.");
        }
        return new MethodChoice(
                delta, reason, captures.of(table.with(delta.parse())).canPin(), false);
    }

    private static DeltaSpec spec(String method) {
        if (Stream.of(DeltaMethod.values()).noneMatch(known -> known.name().equals(method))) {
            throw refusal("No source offers the method " + method + ".");
        }
        return Json.MAPPER.convertValue(Map.of("method", method), DeltaSpec.class);
    }

    private static Problem refusal(String detail) {
        return ProblemCode.INVALID_DEFINITION.because(detail);
    }
}
