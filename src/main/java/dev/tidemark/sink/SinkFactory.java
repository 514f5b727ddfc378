package dev.tidemark.sink;

import dev.tidemark.sink.postgres.TableWriter;

/** Serves some kinds of target. Each is a Spring bean. */
public interface SinkFactory {

    boolean serves(TargetDefinition.Kind kind);

    /** Checks that the target fits its subscription, and changes nothing. Returns it with exact names and defaults. */
    TargetDefinition resolve(TargetDefinition typed, SubscribedTable subscribed);

    /** Does not connect. */
    TableWriter open(TargetDefinition resolved, SubscribedTable subscribed);
}
