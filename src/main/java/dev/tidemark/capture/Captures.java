package dev.tidemark.capture;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Finds the delta method of an entity, and gives each caller its side of it. */
@Service
public class Captures {

    /** A definition as it is to be stored. */
    public record Resolved(DeltaSpec delta, List<String> warnings) {}

    private final List<CaptureProvider> providers;

    Captures(List<CaptureProvider> providers) {
        this.providers = providers;
    }

    public Capture of(CapturedEntity entity) {
        return provider(entity);
    }

    public CaptureSetup setupOf(CapturedEntity entity) {
        return provider(entity);
    }

    public CaptureMaintenance maintenanceOf(CapturedEntity entity) {
        return provider(entity);
    }

    /**
     * Checks a definition against its source.
     *
     * @param reconcile as the user typed it
     * @param stored what the entity has now, if it exists
     */
    public Resolved resolve(
            CapturedEntity draft,
            Relation relation,
            @Nullable Boolean reconcile,
            @Nullable DeltaSpec stored,
            Findings findings) {
        CaptureSetup.Checked checked = findings.check(provider(draft), draft, relation);
        DeltaSpec delta = DeltaSpec.of(checked.delta(), reconcile == null ? byDefault(checked, stored) : reconcile);
        List<String> blindSpots = delta.reconciles() ? List.of() : checked.blindSpots();
        return new Resolved(
                delta,
                Stream.concat(checked.warnings().stream(), blindSpots.stream()).toList());
    }

    public void sweep(Source source, List<String> predecessors) {
        providers.forEach(provider -> provider.sweep(source, predecessors));
    }

    public List<CaptureMaintenance.Registration> registrations(Source source) {
        return providers.stream()
                .flatMap(provider -> provider.registrations(source).stream())
                .toList();
    }

    /** A stored entity keeps its choice, since its readers may hold rows that the source has archived. */
    private static @Nullable Boolean byDefault(CaptureSetup.Checked checked, @Nullable DeltaSpec stored) {
        Delta delta = checked.delta();
        if (delta.additive()) {
            return null;
        }
        if (stored != null && stored.method() == delta.method() && !stored.additive()) {
            return stored.reconcile();
        }
        return checked.blindSpots().isEmpty() ? null : Boolean.TRUE;
    }

    private CaptureProvider provider(CapturedEntity entity) {
        Source source = entity.source();
        return providers.stream()
                .filter(provider -> provider.serves(source, entity.delta()))
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("The " + source.vendor() + " connection '"
                        + source.name() + "' does not offer the delta method "
                        + entity.delta().method() + "."));
    }
}
