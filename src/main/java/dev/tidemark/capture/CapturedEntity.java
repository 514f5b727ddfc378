package dev.tidemark.capture;

import dev.tidemark.source.Origin;
import dev.tidemark.source.Source;
import java.util.List;

/**
 * An entity as a capture needs it, with exact names.
 *
 * @param installation twelve lower-case letters and digits that tell this state database from others on one source
 * @param key empty only for ADDITIVE and NONE
 */
public record CapturedEntity(
        String installation, String name, Source source, Origin origin, List<String> key, Delta delta) {

    public CapturedEntity readFrom(Source pinned) {
        return new CapturedEntity(installation, name, pinned, origin, key, delta);
    }

    public CapturedEntity with(Delta other) {
        return new CapturedEntity(installation, name, source, origin, key, other);
    }
}
