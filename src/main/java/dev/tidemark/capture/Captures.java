package dev.tidemark.capture;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Source;
import java.util.List;
import org.springframework.stereotype.Service;

/** Finds the capture for a definition. */
@Service
public class Captures {
    private final List<Capture> captures;

    Captures(List<Capture> captures) {
        this.captures = captures;
    }

    public Capture of(CapturedEntity entity) {
        Source source = entity.source();
        return captures.stream()
                .filter(capture -> capture.serves(source, entity.delta()))
                .findFirst()
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because("The " + source.vendor() + " connection '"
                        + source.name() + "' does not offer the delta method "
                        + entity.delta().method() + "."));
    }

    public List<Capture.Registration> registrations(Source source) {
        return captures.stream()
                .flatMap(capture -> capture.registrations(source).stream())
                .toList();
    }
}
