package dev.tidemark.capture.pointer.plan;

import dev.tidemark.capture.Position;
import dev.tidemark.capture.pointer.dialect.SourceIdentity;
import dev.tidemark.capture.pointer.guard.PendingWatermark;
import dev.tidemark.capture.pointer.watermark.Watermark;
import dev.tidemark.capture.pointer.watermark.WatermarkFormat;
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
public record PointerState(
        int version,
        Watermark pointer,
        @Nullable Watermark start,
        List<PendingWatermark> candidates,
        SourceIdentity source,
        @Nullable String columns) {
    static final int VERSION = 1;

    public PointerState {
        source = Objects.requireNonNullElse(source, SourceIdentity.UNKNOWN);
    }

    PointerState(Watermark pointer, @Nullable Watermark start, List<PendingWatermark> candidates) {
        this(VERSION, pointer, start, candidates, SourceIdentity.UNKNOWN, null);
    }

    public static PointerState startingAt(Watermark pointer) {
        return new PointerState(pointer, pointer, List.of());
    }

    static PointerState read(String json) {
        return readVersioned(json, PointerState.class);
    }

    static <T> T readVersioned(String json, Class<T> type) {
        if (Json.MAPPER.readTree(json).path("version").asInt() > VERSION) {
            throw ProblemCode.CONFLICT.because("A newer Tidemark has stored this pointer. Upgrade this instance.");
        }
        return Json.read(json, type);
    }

    public Position position(WatermarkFormat format) {
        return new Position(format.print(pointer), Json.write(this));
    }
}
