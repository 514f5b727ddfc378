package dev.tidemark.capture.log.mysql.image;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * One column, and how its stored bytes become the text that a load gives.
 *
 * @param position its place among the table's columns, from 0
 * @param type as the catalogue spells it
 * @param charset empty unless it holds text, like the collation
 */
public record LoggedColumn(String name, int position, String type, String charset, String collation, boolean virtual) {
    private static final Pattern LABEL = Pattern.compile("'((?:[^'\\\\]++|''|\\\\.)*+)'");
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\.");
    private static final Pattern PLACES = Pattern.compile(",(\\d+)\\)");
    private static final int FIRST_YEAR = 1900;

    /** The type that each of the catalogue's has in the log. */
    private static final Map<String, Integer> LOGGED_AS = new HashMap<>();

    static {
        Map.ofEntries(
                        Map.entry(RowLayout.TINY, "tinyint"),
                        Map.entry(RowLayout.SHORT, "smallint"),
                        Map.entry(RowLayout.INT24, "mediumint"),
                        Map.entry(RowLayout.LONG, "int"),
                        Map.entry(RowLayout.LONGLONG, "bigint"),
                        Map.entry(RowLayout.DECIMAL, "decimal"),
                        Map.entry(RowLayout.FLOAT, "float"),
                        Map.entry(RowLayout.DOUBLE, "double"),
                        Map.entry(RowLayout.BIT, "bit"),
                        Map.entry(RowLayout.YEAR, "year"),
                        Map.entry(RowLayout.DATE, "date"),
                        Map.entry(RowLayout.TIME, "time"),
                        Map.entry(RowLayout.DATETIME, "datetime"),
                        Map.entry(RowLayout.TIMESTAMP, "timestamp"),
                        Map.entry(RowLayout.ENUM, "enum"),
                        Map.entry(RowLayout.SET, "set"),
                        Map.entry(RowLayout.JSON, "json"),
                        Map.entry(RowLayout.VECTOR, "vector"),
                        Map.entry(RowLayout.CHAR, "char binary uuid"),
                        Map.entry(RowLayout.VARCHAR, "varchar varbinary"),
                        Map.entry(
                                RowLayout.BLOB, "tinytext text mediumtext longtext tinyblob blob mediumblob longblob"),
                        Map.entry(
                                RowLayout.GEOMETRY,
                                "geometry point linestring polygon multipoint multilinestring multipolygon"
                                        + " geometrycollection geomcollection"))
                .forEach((logged, names) -> List.of(names.split(" ")).forEach(name -> LOGGED_AS.put(name, logged)));
    }

    /** The type's name without its size. */
    public String base() {
        return type.split("\\W", 2)[0];
    }

    /** Why its values cannot be spelt exactly; empty if they can. */
    public Optional<String> obstacle() {
        if (!LOGGED_AS.containsKey(base()) || type.endsWith("COMPRESSED*/") || type.equals("year(2)")) {
            return Optional.of("is " + type);
        }
        // The catalogue is in utf8mb3, and has a question mark for each character beyond that.
        boolean hidden =
                charset.equals("binary") || (type.contains("?") && charset.matches("utf8mb4|utf16.*|utf32|gb18030"));
        return hidden && base().matches("enum|set")
                ? Optional.of("has labels that the catalogue may not show exactly, being binary or holding a '?'")
                : Optional.empty();
    }

    /**
     * Fails if the log has another type in this place.
     *
     * @param lookedUp whether the text must find its row in the source
     */
    UnaryOperator<byte[]> reader(RowLayout.Field field, Charsets charsets, boolean lookedUp) {
        // MariaDB logs a vector as a binary string.
        boolean vector = base().equals("vector") && field.type() == RowLayout.VARCHAR;
        if (!vector && LOGGED_AS.getOrDefault(base(), -1) != field.type()) {
            throw new IllegalArgumentException();
        }
        return switch (field.type()) {
            case RowLayout.JSON -> BinaryJson::text;
            case RowLayout.CHAR, RowLayout.VARCHAR, RowLayout.BLOB, RowLayout.GEOMETRY, RowLayout.VECTOR ->
                charset.isEmpty() ? binary(field) : charsets.from(charset, lookedUp);
            default -> utf8(printer(field));
        };
    }

    /** The log leaves out the zeros that fill a fixed length. */
    private UnaryOperator<byte[]> binary(RowLayout.Field field) {
        if (base().equals("uuid")) {
            return utf8(value -> {
                byte[] whole = Arrays.copyOf(value, 2 * Long.BYTES);
                return new UUID(
                                StoredNumbers.bigEndian(whole, 0, Long.BYTES),
                                StoredNumbers.bigEndian(whole, Long.BYTES, Long.BYTES))
                        .toString();
            });
        }
        return value -> Base64.getEncoder()
                .encode(field.type() == RowLayout.CHAR ? Arrays.copyOf(value, field.precision()) : value);
    }

    private Function<byte[], String> printer(RowLayout.Field field) {
        return switch (field.type()) {
            case RowLayout.DECIMAL -> {
                int[] groups = StoredNumbers.digitGroups(field.precision(), field.scale());
                yield value -> StoredNumbers.decimal(value, groups, field.scale());
            }
            // A load adds zero to a float, which takes the sign from a negative zero.
            case RowLayout.FLOAT ->
                value -> Float.toString(Float.intBitsToFloat((int) StoredNumbers.littleEndian(value)) + 0f);
            case RowLayout.DOUBLE -> doubles();
            case RowLayout.BIT ->
                type.equals("bit(1)")
                        ? value -> String.valueOf(value[0] != 0)
                        : value -> Long.toUnsignedString(StoredNumbers.bigEndian(value, 0, value.length));
            case RowLayout.YEAR -> value -> String.valueOf(value[0] == 0 ? 0 : FIRST_YEAR + (value[0] & 0xff));
            case RowLayout.DATE -> StoredTimes::date;
            case RowLayout.TIME -> StoredTimes::time;
            case RowLayout.DATETIME -> StoredTimes::datetime;
            case RowLayout.TIMESTAMP -> StoredTimes::timestamp;
            case RowLayout.ENUM, RowLayout.SET -> labels(field.type() == RowLayout.SET);
            default -> {
                boolean unsigned = type.contains("unsigned");
                yield value -> StoredNumbers.integer(value, unsigned);
            }
        };
    }

    private Function<byte[], String> doubles() {
        Matcher declared = PLACES.matcher(type);
        int places = declared.find() ? Integer.parseInt(declared.group(1)) : -1;
        return value -> {
            double number = Double.longBitsToDouble(StoredNumbers.littleEndian(value));
            return places < 0 ? StoredNumbers.floating(number) : StoredNumbers.fixed(number, places);
        };
    }

    /** A set has a bit for each label. An enum has a label's number, or 0 for a value that it did not know. */
    private Function<byte[], String> labels(boolean set) {
        List<String> labels = LABEL.matcher(type)
                .results()
                .map(label -> ESCAPE.matcher(label.group(1))
                        .replaceAll(escape -> Matcher.quoteReplacement(
                                unescaped(escape.group().charAt(1)))))
                .toList();
        if (set) {
            return value -> BitSet.valueOf(value).stream()
                    .mapToObj(labels::get)
                    .dropWhile(String::isEmpty)
                    .collect(Collectors.joining(","));
        }
        return value -> {
            int number = (int) StoredNumbers.littleEndian(value);
            return number == 0 ? "" : labels.get(number - 1);
        };
    }

    private static String unescaped(char letter) {
        return switch (letter) {
            case '0' -> "\0";
            case 'n' -> "\n";
            case 'r' -> "\r";
            default -> String.valueOf(letter);
        };
    }

    private static UnaryOperator<byte[]> utf8(Function<byte[], String> printer) {
        return value -> printer.apply(value).getBytes(StandardCharsets.UTF_8);
    }
}
