package dev.tidemark.source.odp;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;

/** A request's query options, decoded. */
public record Options(Map<String, String> values) {
    static final Options NONE = new Options(Map.of());
    public static final Options JSON = NONE.with("$format", "json");

    private static final String DELTA_TOKEN = "!deltatoken";
    private static final Pattern TOKEN_AS_KEY = Pattern.compile("\\((?:DeltaToken=)?'([^']+)'\\)/ChangesAfter");

    /** Only these are taken from a link. Its host may be an internal one, or anybody's. */
    static Options ofLink(String link) {
        String[] pathAndQuery = link.split("\\?", 2);
        Matcher key = TOKEN_AS_KEY.matcher(decode(pathAndQuery[0]));
        Options options = key.find() ? NONE.afterToken(key.group(1)) : NONE;
        for (String option : pathAndQuery.length == 2 ? pathAndQuery[1].split("&") : new String[0]) {
            String[] nameAndValue = option.split("=", 2);
            if (nameAndValue.length == 2) {
                options = options.with(decode(nameAndValue[0]), decode(nameAndValue[1]));
            }
        }
        return options.with("$format", "json");
    }

    private static String decode(String encoded) {
        return UriUtils.decode(encoded.replaceAll("%(?!\\p{XDigit}{2})", "%25"), StandardCharsets.UTF_8);
    }

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    Options with(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(values);
        more.put(name, value);
        return new Options(more);
    }

    public Options afterToken(String token) {
        return with(DELTA_TOKEN, literal(token));
    }

    @Nullable
    String token() {
        String quoted = values.getOrDefault(DELTA_TOKEN, "");
        String token = quoted.replaceAll("^'|'$", "").replace("''", "'");
        return token.isEmpty() ? null : token;
    }

    /** Whether this asks for a later page. Anything else starts a read anew. */
    boolean continuesRead() {
        return values.containsKey("$skiptoken") || values.containsKey("$skip");
    }

    String encoded() {
        return values.entrySet().stream()
                .map(option -> encode(option.getKey()) + "=" + encode(option.getValue()))
                .collect(Collectors.joining("&"));
    }

    private static String encode(String text) {
        return UriUtils.encodeQueryParam(text, StandardCharsets.UTF_8).replace("+", "%2B");
    }
}
