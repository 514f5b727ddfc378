package dev.tidemark.rows;

import dev.tidemark.problem.ProblemCode;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** What an entity does to its columns on their way out: its masks with the key for their hashes, and its decimal types. */
public final class Masking {
    private static final String ALGORITHM = "HmacSHA256";

    private final Map<String, Mask> masks;
    private final SecretKeySpec key;
    private final Map<String, DecimalType> decimals;
    private final @Nullable List<String> checked;

    public Masking(Map<String, Mask> masks, String secret) {
        this(masks, new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), ALGORITHM), Map.of(), null);
    }

    private Masking(
            Map<String, Mask> masks,
            SecretKeySpec key,
            Map<String, DecimalType> decimals,
            @Nullable List<String> checked) {
        this.masks = masks;
        this.key = key;
        this.decimals = decimals;
        this.checked = checked;
    }

    public Masking declaring(Map<String, DecimalType> types) {
        return new Masking(masks, key, types, checked);
    }

    /** These masks are known to be right only for a source with these columns, in this order. */
    public Masking checkedFor(List<String> columns) {
        return new Masking(masks, key, decimals, columns);
    }

    public Masking checkedExcept(Collection<String> columns) {
        return checked == null
                ? this
                : checkedFor(
                        checked.stream().filter(name -> !columns.contains(name)).toList());
    }

    /** The columns as readers see them. */
    public List<Column> applyTo(List<Column> columns) {
        return columns.stream().map(this::applyTo).toList();
    }

    private Column applyTo(Column column) {
        Mask mask = of(column);
        DecimalType decimal = decimalOf(column);
        Column typed = decimal == null ? column : decimal.applyTo(column);
        return mask == null ? typed : mask.applyTo(typed);
    }

    public Map<String, Mask> masks() {
        return masks;
    }

    /** What a HASH mask makes of a value in the spelling of {@link Row#text}. */
    public static String hash(Mac mac, String text) {
        return HexFormat.of().formatHex(mac.doFinal(text.getBytes(StandardCharsets.UTF_8)));
    }

    public boolean covers(String column) {
        return masks.containsKey(column);
    }

    /** Whether these masks hide at least what the others do. */
    public boolean hidesAll(Map<String, Mask> others) {
        return Mask.hideAll(masks, others);
    }

    public @Nullable Mask of(Column column) {
        return masks.get(column.name());
    }

    @Nullable
    DecimalType decimalOf(Column column) {
        return column.type() == ColumnType.DECIMAL && !column.array() ? decimals.get(column.name()) : null;
    }

    /** A run checks its masks before it locks its source, and a column may be renamed in between. */
    void requireChecked(List<Column> columns) {
        List<String> names = Column.names(columns);
        if (checked != null
                && !names.equals(checked.stream().filter(names::contains).toList())) {
            throw ProblemCode.INTERRUPTED.because("The source's columns changed as the read began. Ask again.");
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Masking that
                && masks.equals(that.masks)
                && key.equals(that.key)
                && decimals.equals(that.decimals)
                && Objects.equals(checked, that.checked);
    }

    @Override
    public int hashCode() {
        return Objects.hash(masks, decimals, checked);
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
