package dev.tidemark.definition.subscription;

import dev.tidemark.input.Json;
import jakarta.persistence.Embeddable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How a subscription's runs have ended. It outlasts their records. */
@Embeddable
public class Outcomes {
    private @Nullable String lastFailureJson;
    private boolean failing;
    private @Nullable Instant lastSuccessAt;

    public void succeeded(Instant now) {
        lastSuccessAt = now;
        failing = false;
    }

    public void failed(LastFailure failure) {
        lastFailureJson = Json.write(failure);
        failing = true;
    }

    /** Whether a run has failed and none has succeeded since. */
    public boolean isFailing() {
        return failing;
    }

    public @Nullable LastFailure lastFailure() {
        return lastFailureJson == null ? null : Json.read(lastFailureJson, LastFailure.class);
    }

    public @Nullable Instant lastSuccessAt() {
        return lastSuccessAt;
    }
}
