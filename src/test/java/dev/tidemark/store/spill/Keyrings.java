package dev.tidemark.store.spill;

import java.util.Base64;
import java.util.Map;
import org.springframework.util.unit.DataSize;

/** Keyrings for the tests of other packages. */
public final class Keyrings {
    private Keyrings() {}

    public static Keyring with(String activeKey) {
        return new Keyring(new SpillSettings(
                DataSize.ofGigabytes(1),
                Map.of(activeKey, Base64.getEncoder().encodeToString(new byte[32])),
                activeKey));
    }
}
