package dev.tidemark.source.odp;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.ConnectionSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a Gateway is. Every request's URL is made here, so that no answer can send credentials elsewhere.
 *
 * @param root the origin, with the path of a reverse proxy if there is one
 */
record GatewayAddress(String root, @Nullable String client) {
    private static final String ODATA = "/sap/opu/odata/";
    private static final Pattern CLIENT = Pattern.compile("(?:^|&)sap-client=(\\d+)");
    private static final Pattern SERVICE = Pattern.compile("(/\\w+/)?\\w[\\w-]*(;\\w+(=\\w+)?)*");
    private static final Pattern SERVICE_URL = Pattern.compile("(?i)" + ODATA + "(?:sap/|(\\w+/))([^/?]+)");

    /** Also takes the URL of a service, as copied from a browser. */
    static GatewayAddress of(String connection, ConnectionSettings settings) {
        String prefix = "tidemark.connections." + connection;
        URI url = parse(settings.url().strip())
                .filter(uri -> String.valueOf(uri.getScheme()).matches("(?i)https?"))
                .filter(uri ->
                        uri.getRawAuthority() != null && !uri.getRawAuthority().contains("@"))
                .orElseThrow(() -> ProblemCode.INVALID_DEFINITION.because(prefix
                        + ".url must be the Gateway's root without a login, such as https://erp.example.com:44300."));
        String path = url.getRawPath().replaceFirst("(?i)/sap/opu/odata(/.*)?$|/+$", "");
        String client = Objects.requireNonNullElse(settings.sapClient(), "").strip();
        Matcher inUrl = CLIENT.matcher(String.valueOf(url.getRawQuery()));
        if (client.isEmpty() && inUrl.find()) {
            client = inUrl.group(1);
        }
        if (!client.matches("\\d{0,3}")) {
            throw ProblemCode.INVALID_DEFINITION.because(prefix + ".sap-client must be three digits, such as 100.");
        }
        // YAML reads 001 as the number 1.
        return new GatewayAddress(
                (url.getScheme() + "://" + url.getRawAuthority()).toLowerCase(Locale.ROOT) + path,
                client.isEmpty() ? null : "0".repeat(3 - client.length()) + client);
    }

    private static Optional<URI> parse(String typed) {
        try {
            return Optional.of(new URI(typed));
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    static String serviceName(String typed) {
        String name = typed.strip().replaceFirst("(?i)^/sap/opu/odata/sap/", "").replaceFirst("/$", "");
        if (!SERVICE.matcher(name).matches()) {
            throw ProblemCode.INVALID_DEFINITION.because(
                    "The service must be a technical name, such as ZORDERS_SRV, ZORDERS_SRV;v=2 or /ACME/ORDERS_SRV.");
        }
        return name;
    }

    /** Finds the service's name in a URL from the catalogue. The URL's host may be an internal one. */
    static Optional<String> serviceIn(String url) {
        return SERVICE_URL
                .matcher(url)
                .results()
                .findFirst()
                .map(path -> (path.group(1) == null ? "" : "/" + path.group(1)) + path.group(2))
                .filter(SERVICE.asMatchPredicate());
    }

    URI of(String service, String resource, QueryOptions options) {
        String namespaced = service.startsWith("/") ? service.substring(1) : "sap/" + service;
        String query = (client == null ? options : options.with("sap-client", client)).encoded();
        return URI.create(root + ODATA + namespaced + "/" + resource + (query.isEmpty() ? "" : "?" + query));
    }
}
