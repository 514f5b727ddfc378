package dev.tidemark.store.spill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.problem.Problem;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.util.unit.DataSize;

class KeyringTest {
    private static final String KEY = Base64.getEncoder().encodeToString(new byte[32]);
    private static final byte[] PLACE = {1};
    private static final byte[] PLAIN = {1, 2, 3};

    private final Keyring keyring = keyring(Map.of("a", KEY + "\r\n"), "A");
    private final byte[] sealed = keyring.seal("a", PLACE, PLAIN);

    @Test
    void aFrameOpensOnlyUnchangedAndInItsPlace() {
        assertThat(keyring.open("a", PLACE, sealed)).isEqualTo(PLAIN);
        assertThat(keyring.seal("a", PLACE, PLAIN)).isNotEqualTo(sealed);
        assertThatThrownBy(() -> keyring.open("a", new byte[] {2}, sealed)).isInstanceOf(Problem.class);
        sealed[13] ^= 1;
        assertThatThrownBy(() -> keyring.open("a", PLACE, sealed)).isInstanceOf(Problem.class);
    }

    @Test
    void aMissingKeyIsNamed() {
        assertThatThrownBy(() -> keyring(Map.of(), null).open("a", PLACE, sealed))
                .hasMessageContaining("key 'a'");
    }

    @Test
    void badSettingsStopTheStartWithoutShowingAKey() {
        assertThatThrownBy(() -> keyring(Map.of("a", KEY), null)).hasMessageContaining("active-key");
        assertThatThrownBy(() -> keyring(Map.of("a", "hunter2"), "a"))
                .hasMessageContaining("32 bytes")
                .hasMessageNotContaining("hunter2");
    }

    private static Keyring keyring(Map<String, String> keys, @Nullable String active) {
        return new Keyring(new SpillSettings(DataSize.ofBytes(1), keys, active));
    }
}
