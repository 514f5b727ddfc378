package dev.tidemark.capture;

import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import java.util.HashMap;
import java.util.Map;

/**
 * What a source has answered while one entity is being defined. Whoever tries methods out first passes this on, since
 * each answer takes dozens of statements.
 */
public final class Findings {
    private final Map<Origin, Relation> relations = new HashMap<>();
    private final Map<CapturedEntity, CaptureSetup.Checked> checks = new HashMap<>();

    public Relation describe(Source source, Origin origin) {
        return relations.computeIfAbsent(origin, source::describe);
    }

    public CaptureSetup.Checked check(CaptureSetup setup, CapturedEntity draft, Relation relation) {
        return checks.computeIfAbsent(draft, unknown -> setup.check(draft, relation));
    }
}
