package dev.tidemark.api.security;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The configured keys. Only digests are compared, all of them every time, so timing tells nothing of a secret. */
final class ApiKeys {
    private static final Logger LOG = LoggerFactory.getLogger(ApiKeys.class);
    private static final int ADVISED_LENGTH = 20;

    private final List<KnownKey> entries = new ArrayList<>();

    ApiKeys(Map<String, SecuritySettings.KeySettings> keys) {
        keys.forEach((id, key) -> {
            // A secret that comes from a file usually ends in a line break.
            String secret = key.secret().strip();
            if (secret.length() < ADVISED_LENGTH) {
                LOG.warn("The key '{}' is short enough to guess. Make one with: openssl rand -hex 32", id);
            }
            AuthenticatedCaller identity =
                    new AuthenticatedCaller(id, Objects.requireNonNull(key.role()), key.granted());
            entries.add(new KnownKey(ByteBuffer.wrap(digest(secret)), identity));
        });
    }

    Optional<AuthenticatedCaller> identify(String secret) {
        byte[] presented = digest(secret);
        AuthenticatedCaller found = null;
        for (KnownKey entry : entries) {
            if (MessageDigest.isEqual(presented, entry.digest().array())) {
                found = entry.identity();
            }
        }
        return Optional.ofNullable(found);
    }

    private static byte[] digest(String secret) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(secret.getBytes(StandardCharsets.UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java runtime has SHA-256", e);
        }
    }

    private record KnownKey(ByteBuffer digest, AuthenticatedCaller identity) {}
}
