package dev.tidemark.capture.compare;

import dev.tidemark.problem.Problem;
import dev.tidemark.store.spill.Keyring;
import java.nio.BufferUnderflowException;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Encrypts a ledger's pages and notes with the spill's keys, since they hold the keys of rows. */
@Component
class LedgerCipher {

    /** @param keyId null if the bytes are plain */
    @SuppressWarnings("ArrayRecordComponent")
    record Sealed(@Nullable String keyId, byte[] bytes) {
        static Sealed of(ResultSet row) throws SQLException {
            return new Sealed(row.getString("key_id"), row.getBytes("entries"));
        }
    }

    /** A page or a note does not open. */
    static final class Unreadable extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final @Nullable String missingKey;

        Unreadable(@Nullable String missingKey) {
            this.missingKey = missingKey;
        }

        /** The id of the key that is not configured; null if the bytes were altered or the key has another value. */
        @Nullable
        String missingKey() {
            return missingKey;
        }
    }

    private final Keyring keyring;

    LedgerCipher(Keyring keyring) {
        this.keyring = keyring;
    }

    @Nullable
    String activeKey() {
        return keyring.activeKey();
    }

    /** @param place where the bytes belong, so that they cannot be passed off as others */
    Sealed seal(String place, byte[] plain) {
        String keyId = keyring.activeKey();
        return new Sealed(
                keyId, keyId == null ? plain : keyring.seal(keyId, place.getBytes(StandardCharsets.UTF_8), plain));
    }

    List<Entry> entries(String place, Sealed sealed) {
        try {
            return Entry.unpack(open(place, sealed));
        } catch (BufferUnderflowException | NegativeArraySizeException | IllegalArgumentException malformed) {
            throw new Unreadable(null);
        }
    }

    byte[] open(String place, Sealed sealed) {
        String keyId = sealed.keyId();
        try {
            return keyId == null
                    ? sealed.bytes()
                    : keyring.open(keyId, place.getBytes(StandardCharsets.UTF_8), sealed.bytes());
        } catch (Problem refused) {
            throw new Unreadable(keyring.has(Objects.requireNonNull(keyId)) ? null : keyId);
        }
    }
}
