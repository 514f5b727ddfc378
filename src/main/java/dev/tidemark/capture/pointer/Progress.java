package dev.tidemark.capture.pointer;

import dev.tidemark.capture.Position;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a subscription stores of its pointer. While a first run waits, it is that run's memo.
 *
 * @param start where the subscription began; null if it began with all rows
 * @param candidates upper bounds beyond the pointer that the guard has not cleared yet, oldest first
 * @param columns the digest of the source's columns when the pointer was taken
 */
record Progress(
        int version,
        Mark pointer,
        @Nullable Mark start,
        List<Candidate> candidates,
        SourceIdentity source,
        @Nullable String columns) {
    static final int VERSION = 1;

    Progress {
        source = Objects.requireNonNullElse(source, SourceIdentity.UNKNOWN);
    }

    Progress(Mark pointer, @Nullable Mark start, List<Candidate> candidates) {
        this(VERSION, pointer, start, candidates, SourceIdentity.UNKNOWN, null);
    }

    static Progress startingAt(Mark pointer) {
        return new Progress(pointer, pointer, List.of());
    }

    static Progress read(String json) {
        return readVersioned(json, Progress.class);
    }

    static <T> T readVersioned(String json, Class<T> type) {
        if (Json.MAPPER.readTree(json).path("version").asInt() > VERSION) {
            throw ProblemCode.CONFLICT.because("A newer Tidemark has stored this pointer. Upgrade this instance.");
        }
        return Json.read(json, type);
    }

    Position position(Notation notation) {
        return new Position(notation.print(pointer), Json.write(this));
    }
}
