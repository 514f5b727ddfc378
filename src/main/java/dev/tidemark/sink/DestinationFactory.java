package dev.tidemark.sink;

/** Serves some kinds of target. Each is a Spring bean. */
public interface DestinationFactory {

    boolean serves(TargetDefinition.Kind kind);

    /** Checks that the target fits its subscription, and changes nothing. Returns it with exact names and defaults. */
    TargetDefinition resolve(TargetDefinition typed, Feeder feeder);

    /** Does not connect. */
    Destination open(TargetDefinition resolved, Feeder feeder);
}
