package dev.tidemark.store.spill;

import dev.tidemark.problem.ProblemCode;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** AES-256-GCM under the configured keys. A sealed frame is its nonce, then its ciphertext and tag. */
@Component
public class Keyring {
    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BITS = 128;

    private final Map<String, SecretKeySpec> keys = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final @Nullable String activeKey;
    private final SecureRandom random = new SecureRandom();

    Keyring(SpillSettings settings) {
        settings.keys().forEach((id, base64) -> keys.put(id, decode(id, base64)));
        String active = Objects.requireNonNullElse(settings.activeKey(), "").strip();
        if (active.isEmpty() ? !keys.isEmpty() : !keys.containsKey(active)) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "tidemark.spill.active-key must name one of tidemark.spill.keys, which are " + keys.keySet());
        }
        activeKey = active.isEmpty() ? null : active;
    }

    public @Nullable String activeKey() {
        return activeKey;
    }

    /** @param place where the frame belongs, so that it cannot be passed off as another */
    public byte[] seal(String keyId, byte[] place, byte[] plain) {
        byte[] nonce = new byte[NONCE_BYTES];
        random.nextBytes(nonce);
        byte[] sealed = Arrays.copyOf(nonce, NONCE_BYTES + plain.length + TAG_BITS / Byte.SIZE);
        try {
            cipher(Cipher.ENCRYPT_MODE, keyId, sealed, place).doFinal(plain, 0, plain.length, sealed, NONCE_BYTES);
            return sealed;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    public boolean has(String keyId) {
        return keys.containsKey(keyId);
    }

    public byte[] open(String keyId, byte[] place, byte[] sealed) {
        try {
            return cipher(Cipher.DECRYPT_MODE, keyId, sealed, place)
                    .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
        } catch (GeneralSecurityException e) {
            throw ProblemCode.SPILL_UNREADABLE.because("A package does not open with tidemark.spill.keys." + keyId
                    + ": the key has another value now, or the package was altered. Restore the key.");
        }
    }

    private Cipher cipher(int mode, String keyId, byte[] sealed, byte[] place) throws GeneralSecurityException {
        SecretKeySpec key = keys.get(keyId);
        if (key == null) {
            throw ProblemCode.SPILL_UNREADABLE.because(
                    "A package is encrypted with the key '" + keyId + "'. Put it back under tidemark.spill.keys.");
        }
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, sealed, 0, NONCE_BYTES));
        cipher.updateAAD(place);
        return cipher;
    }

    private static SecretKeySpec decode(String id, String base64) {
        String compact = base64.strip();
        if (!compact.matches("[A-Za-z0-9+/]{43}=?")) {
            throw ProblemCode.INVALID_DEFINITION.because("tidemark.spill.keys." + id + " must be " + KEY_BYTES
                    + " bytes in base64, such as `openssl rand -base64 32` gives");
        }
        return new SecretKeySpec(Base64.getDecoder().decode(compact), "AES");
    }
}
