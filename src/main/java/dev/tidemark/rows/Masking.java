package dev.tidemark.rows;

import dev.tidemark.problem.ProblemCode;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** An entity's masks, with the key for its hashes. */
public final class Masking {
    private static final String ALGORITHM = "HmacSHA256";

    private final Map<String, Mask> masks;
    private final SecretKeySpec key;

    public Masking(Map<String, Mask> masks, String secret) {
        this.masks = masks;
        key = new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), ALGORITHM);
    }

    /** The columns as readers see them. */
    public List<Column> applyTo(List<Column> columns) {
        return columns.stream()
                .map(column -> masks.containsKey(column.name())
                        ? masks.get(column.name()).applyTo(column)
                        : column)
                .toList();
    }

    /** A masked column that was renamed would otherwise flow unmasked under its new name. */
    public void requirePresent(List<Column> allColumns) {
        List<String> names = Column.names(allColumns);
        for (String masked : masks.keySet()) {
            if (!names.contains(masked)) {
                throw ProblemCode.INVALID_DEFINITION.because("The masked column '" + masked
                        + "' is gone from the source, perhaps renamed. Correct the entity's mask.");
            }
        }
    }

    public @Nullable Mask of(Column column) {
        return masks.get(column.name());
    }

    public Mac newMac() {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            return mac;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
