package dev.tidemark.source.odp;

import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.web.util.UriUtils;

/** A request's query options, decoded. */
record QueryOptions(Map<String, String> values) {
    static final QueryOptions NONE = new QueryOptions(Map.of());
    static final QueryOptions JSON = NONE.with("$format", "json");

    private static final Pattern TOKEN_OPTION = Pattern.compile("(?i)[!$]deltatoken");
    private static final Pattern TOKEN_AS_KEY = Pattern.compile("\\((?:DeltaToken=)?'([^']+)'\\)/ChangesAfter");

    /** Takes only the query options of a link, since its host may be an internal one, or anybody's. */
    static QueryOptions ofLink(String link) {
        String[] pathAndQuery = link.split("\\?", 2);
        Matcher key = TOKEN_AS_KEY.matcher(decode(pathAndQuery[0]));
        QueryOptions options = key.find() ? NONE.after(new DeltaToken(key.group(1), DeltaToken.USUAL_OPTION)) : NONE;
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

    QueryOptions with(String name, String value) {
        Map<String, String> more = new LinkedHashMap<>(values);
        more.put(name, value);
        return new QueryOptions(more);
    }

    QueryOptions after(DeltaToken token) {
        return with(token.option(), literal(token.value()));
    }

    Optional<DeltaToken> token() {
        return values.entrySet().stream()
                .filter(option -> TOKEN_OPTION.matcher(option.getKey()).matches())
                .map(option ->
                        new DeltaToken(option.getValue().replaceAll("^'|'$", "").replace("''", "'"), option.getKey()))
                .filter(token -> !token.value().isEmpty())
                .findFirst();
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
