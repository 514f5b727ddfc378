package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A characteristic's texts, which have no versions.
 *
 * @param language the entity's column; null for texts that are the same in every language, which are stored under ''
 * @param texts the entity's column for each of short, medium and long that it has
 */
record Texts(
        Characteristic characteristic,
        Map<String, String> brought,
        @Nullable String language,
        Map<String, String> texts)
        implements Content {
    static final String LANGUAGE = "language";
    static final List<String> LENGTHS = List.of("short", "medium", "long");

    static Texts of(Characteristic characteristic, TargetDefinition definition, SubscribedTable subscribed) {
        Map<String, String> key = Content.columnsFor(characteristic.key(), definition, subscribed);
        Optional<String> language = definition.optional(LANGUAGE).map(subscribed::column);
        Map<String, String> texts = new LinkedHashMap<>();
        LENGTHS.forEach(length ->
                definition.optional(length).ifPresent(column -> texts.put(length, subscribed.column(column))));
        if (texts.isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "A target of the kind TEXTS needs one of " + LENGTHS + " at least.");
        }
        List<String> identity = TargetSql.union(key.values(), language.stream().toList());
        if (!subscribed.requireKey().containsAll(key.values()) || !identity.containsAll(subscribed.requireKey())) {
            throw Content.wrongKey(subscribed, identity + (language.isEmpty() ? ", or a 'language' column" : ""));
        }
        return new Texts(characteristic, key, language.orElse(null), texts);
    }

    @Override
    public List<String> auxiliary() {
        return TargetSql.union(texts.values(), Stream.ofNullable(language).toList());
    }

    @Override
    public void load(WarehouseSession session, SourceRows rows) {
        Map<String, String> columns = SourceRows.columns(brought, characteristic.key());
        columns.put(
                LANGUAGE, language == null ? "''::text" : "coalesce(" + SourceRows.column(language) + "::text, '')");
        TableName touched = rows.absorb(session, columns, characteristic.t());
        String isTouched = TargetSql.match("r", "t", columns.keySet());
        texts.forEach((length, column) -> columns.put(length, SourceRows.column(column) + "::text"));

        String current = "SELECT r.* FROM (%s) r JOIN %s t ON %s".formatted(rows.select(columns), touched, isTouched);
        session.execute("DELETE FROM %s r USING %s t WHERE %s".formatted(characteristic.t(), touched, isTouched));
        session.execute(
                "INSERT INTO %s (%s) %s".formatted(characteristic.t(), TargetSql.list(columns.keySet()), current));
        if (characteristic.allAttributes().isEmpty()) {
            // Nothing else would list these keys.
            new VersionedTable(session, characteristic.p(), characteristic.key(), List.of()).addKeys(current);
        }
    }
}
