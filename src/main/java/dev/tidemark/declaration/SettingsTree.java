package dev.tidemark.declaration;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.support.DefaultConversionService;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Turns Spring's flat settings back into the JSON that the API takes. Spring's own binder would drop the stars of a
 * pattern and split a table's name at its dot, so this follows the Java type that each part must become.
 */
final class SettingsTree {
    private static final Pattern SEGMENT = Pattern.compile("\\[([^]]*)]|[^.\\[]+");
    private static final ResolvableType TEXT = ResolvableType.forClass(String.class);

    /** A list comes whole from the first source that has it, as other settings' lists do. */
    private static final class Items extends TreeMap<Integer, Object> {
        private static final long serialVersionUID = 1L;

        private final String source;

        Items(String source) {
            this.source = source;
        }
    }

    private final ConfigurableEnvironment environment;

    SettingsTree(ConfigurableEnvironment environment) {
        this.environment = environment;
    }

    /** Reads all settings below {@code tidemark.<section>}, which is a map of this type. */
    Map<String, Object> read(String section, ResolvableType type) {
        Object tree = new TreeMap<String, Object>();
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> settings) {
                for (String name : settings.getPropertyNames()) {
                    List<String> path = segments(
                            source instanceof SystemEnvironmentPropertySource
                                    ? name.toLowerCase(Locale.ROOT).replace('_', '.')
                                    : name);
                    if (path.size() > 2 && path.get(0).equals("tidemark") && sameName(path.get(1), section)) {
                        tree = new Setting(name, source.getName(), resolved(name, settings.getProperty(name)))
                                .putInto(tree, type, path.subList(2, path.size()));
                    }
                }
            }
        }
        return asMap(withLists(tree));
    }

    @SuppressWarnings("unchecked")
    static Map<String, Object> asMap(@Nullable Object node) {
        return node instanceof Map<?, ?> map && !(node instanceof Items) ? (Map<String, Object>) map : new TreeMap<>();
    }

    private record Setting(String name, String source, Object value) {
        /** Returns the node with this setting in it. What an earlier source has set stays. */
        Object putInto(@Nullable Object node, ResolvableType type, List<String> path) {
            if (path.isEmpty()) {
                return node != null ? node : leaf(type);
            }
            Class<?> raw = type.toClass();
            List<String> rest = path.subList(1, path.size());
            if (raw.isRecord() || raw == Map.class) {
                Map<String, Object> members = asMap(node);
                int taken = raw.isRecord() ? 1 : keyLength(type.getGeneric(1), path);
                Map.Entry<String, ResolvableType> member = raw.isRecord()
                        ? fieldOf(raw, path.get(0))
                                .orElseThrow(() -> mistake("has the unknown field '" + path.get(0) + "'. Known here: "
                                        + fields(raw).keySet() + "."))
                        : Map.entry(String.join(".", path.subList(0, taken)), type.getGeneric(1));
                members.put(
                        member.getKey(),
                        putInto(members.get(member.getKey()), member.getValue(), path.subList(taken, path.size())));
                return members;
            }
            if (raw == List.class && !isIndex(path.get(0))) {
                // The API takes one condition for a list of one.
                return putInto(
                        node, type, Stream.concat(Stream.of("0"), path.stream()).toList());
            }
            if (raw == List.class || (raw == Object.class && isIndex(path.get(0)))) {
                if (node != null && !(node instanceof Items items && items.source.equals(source))) {
                    return node;
                }
                Items items = node == null ? new Items(source) : (Items) node;
                int index = Integer.parseInt(path.get(0));
                items.put(index, putInto(items.get(index), raw == List.class ? type.getGeneric(0) : type, rest));
                return items;
            }
            if (raw == Object.class) {
                return putInto(node, ResolvableType.forClassWithGenerics(Map.class, TEXT, type), path);
            }
            throw mistake("goes too deep: '" + path.get(0) + "' stands below a plain value.");
        }

        private Object leaf(ResolvableType type) {
            Class<?> raw = type.toClass();
            String text = value instanceof Map<?, ?> || value instanceof List<?> ? "" : value.toString();
            if (raw == List.class) {
                return Stream.of(text.split(","))
                        .map(String::strip)
                        .filter(item -> !item.isEmpty())
                        .toList();
            }
            if ((raw.isRecord() || raw == Map.class) && text.isEmpty()) {
                return new TreeMap<String, Object>();
            }
            if (raw == Mask.class && text.isEmpty()) {
                // YAML reads the mask NULL as no value, and leaving it out would show the column.
                return Mask.NULL.name();
            }
            if (raw == Object.class || value instanceof Number) {
                return raw == String.class ? text : value;
            }
            try {
                return raw == Boolean.class || Number.class.isAssignableFrom(raw)
                        ? Objects.requireNonNullElse(
                                DefaultConversionService.getSharedInstance().convert(text, raw), text)
                        : text;
            } catch (ConversionException e) {
                throw mistake("must be " + (raw == Boolean.class ? "true or false." : "a whole number."));
            }
        }

        private Problem mistake(String what) {
            return ProblemCode.INVALID_DEFINITION.because(name + " " + what);
        }
    }

    /** A name may hold dots. It ends before the first part that can be a field of its value. */
    private static int keyLength(ResolvableType valueType, List<String> path) {
        Class<?> raw = valueType.toClass();
        if (raw == Map.class || raw == Object.class) {
            return 1;
        }
        if (!raw.isRecord()) {
            return path.size();
        }
        // Where no part is a field, the second is taken for a mistyped one.
        return IntStream.range(1, path.size())
                .filter(at -> fieldOf(raw, path.get(at)).isPresent())
                .findFirst()
                .orElse(1);
    }

    private static Optional<Map.Entry<String, ResolvableType>> fieldOf(Class<?> record, String typed) {
        return fields(record).entrySet().stream()
                .filter(field -> sameName(field.getKey(), typed))
                .findFirst();
    }

    private static Map<String, ResolvableType> fields(Class<?> record) {
        Map<String, ResolvableType> fields = new LinkedHashMap<>();
        for (RecordComponent component : record.getRecordComponents()) {
            JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
            if (component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)) {
                fields.putAll(fields(component.getType()));
            } else {
                fields.put(
                        renamed == null ? component.getName() : renamed.value(),
                        ResolvableType.forType(component.getGenericType()));
            }
        }
        return fields;
    }

    private Object resolved(String name, @Nullable Object value) {
        try {
            return value instanceof CharSequence text
                    ? environment.resolveRequiredPlaceholders(text.toString())
                    : Objects.requireNonNullElse(value, "");
        } catch (IllegalArgumentException unset) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    name + " names a variable that is not set. Set the variable, or give the value.");
        }
    }

    private static Object withLists(Object node) {
        if (node instanceof Items items) {
            return items.values().stream().map(SettingsTree::withLists).toList();
        }
        asMap(node).replaceAll((name, member) -> withLists(member));
        return node;
    }

    private static List<String> segments(String name) {
        return SEGMENT.matcher(name)
                .results()
                .map(part -> Objects.requireNonNullElse(part.group(1), part.group()))
                .toList();
    }

    private static boolean isIndex(String segment) {
        return segment.matches("\\d{1,6}");
    }

    private static boolean sameName(String one, String other) {
        return one.replaceAll("[-_]", "").equalsIgnoreCase(other.replaceAll("[-_]", ""));
    }
}
