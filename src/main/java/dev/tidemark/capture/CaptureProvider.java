package dev.tidemark.capture;

import dev.tidemark.source.Source;

/**
 * One delta method, for the sources that it serves. Each is a Spring bean, keeps nothing about a run in memory between
 * calls, and may be called by any instance. Where it has lost track of changes, any method reports the gap by failing
 * with {@code NEEDS_REINIT} and the reason.
 */
public interface CaptureProvider extends CaptureSetup, Capture, CaptureMaintenance {

    boolean serves(Source source, Delta delta);
}
