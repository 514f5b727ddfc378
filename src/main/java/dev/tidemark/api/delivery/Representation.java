package dev.tidemark.api.delivery;

import dev.tidemark.format.RowFormat;
import dev.tidemark.problem.ProblemCode;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;

/** How a client wants its rows. */
record Representation(RowFormat format, Coding coding, boolean offsets) {
    private static final Pattern WEIGHT = Pattern.compile("q\\s*=\\s*([01](?:\\.\\d*)?)");

    /** In our order of preference. */
    enum Coding {
        ZSTD,
        GZIP,
        IDENTITY;

        String token() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Representation of(HttpServletRequest request, @Nullable RowFormat format, boolean offsets) {
        return negotiate(RowFormat.NDJSON, request, format, offsets);
    }

    /** @param usual the format for a client that accepts any */
    static Representation preferring(RowFormat usual, HttpServletRequest request, @Nullable RowFormat format) {
        return negotiate(usual, request, format, false);
    }

    private static Representation negotiate(
            RowFormat usual, HttpServletRequest request, @Nullable RowFormat format, boolean offsets) {
        if ("HTTP/1.0".equals(request.getProtocol())) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "Rows need HTTP/1.1 or newer: over HTTP/1.0 a broken download looks like a whole one."
                            + " Behind nginx, set proxy_http_version 1.1.");
        }
        return new Representation(
                format != null ? format : formatFor(header(request, HttpHeaders.ACCEPT), usual),
                codingFor(header(request, HttpHeaders.ACCEPT_ENCODING)),
                offsets);
    }

    /** Sets the headers that tell the format and the coding. */
    void describe(HttpServletResponse response, String fileName) {
        response.setContentType(format.mediaType() + (format.mediaType().startsWith("text/") ? ";charset=UTF-8" : ""));
        response.addHeader(HttpHeaders.VARY, "Accept, Accept-Encoding");
        if (coding != Coding.IDENTITY) {
            response.setHeader(HttpHeaders.CONTENT_ENCODING, coding.token());
        }
        if (format != RowFormat.NDJSON) {
            response.setHeader(
                    HttpHeaders.CONTENT_DISPOSITION,
                    "attachment; filename=\"" + fileName + "." + format.extension() + "\"");
        }
    }

    /** Tells the representations of one package apart in its ETag. */
    String tag() {
        return (format + "-" + coding + (offsets ? "-offsets" : "")).toLowerCase(Locale.ROOT);
    }

    /** Many clients ask for JSON on every call; they get its line-by-line form. */
    private static RowFormat formatFor(String accept, RowFormat usual) {
        List<MediaType> wanted;
        try {
            wanted = MediaType.parseMediaTypes(accept.isBlank() ? MediaType.ALL_VALUE : accept);
        } catch (InvalidMediaTypeException e) {
            throw ProblemCode.INVALID_REQUEST.because(
                    "The Accept header is malformed. Leave it out, and use ?format=.");
        }
        return wanted.stream()
                .filter(type -> type.getQualityValue() > 0)
                .sorted(Comparator.comparingDouble(MediaType::getQualityValue)
                        .reversed()
                        .thenComparing(MediaType::isWildcardSubtype))
                .flatMap(type -> Stream.concat(Stream.of(usual), Arrays.stream(RowFormat.values()))
                        .filter(format -> serves(format, type)))
                .findFirst()
                .orElseThrow(() -> ProblemCode.NOT_ACCEPTABLE.because("Rows come as "
                        + Arrays.stream(RowFormat.values())
                                .map(RowFormat::mediaType)
                                .distinct()
                                .toList()
                        + ". Accept one of them, or use ?format=."));
    }

    private static boolean serves(RowFormat format, MediaType wanted) {
        String subtype = wanted.getSubtype();
        return wanted.includes(MediaType.parseMediaType(format.mediaType()))
                || (format == RowFormat.NDJSON && subtype.contains("json"))
                || (format == RowFormat.PARQUET && subtype.endsWith("parquet"))
                || (format == RowFormat.EXCEL && subtype.equals("vnd.ms-excel"));
    }

    /** A coding is used only where the client names it. */
    private static Coding codingFor(String acceptEncoding) {
        Map<String, Double> weights = new HashMap<>();
        for (String entry : acceptEncoding.toLowerCase(Locale.ROOT).split(",")) {
            Matcher weight = WEIGHT.matcher(entry);
            weights.put(entry.split(";", 2)[0].strip(), weight.find() ? Double.parseDouble(weight.group(1)) : 1);
        }
        return Arrays.stream(Coding.values())
                .filter(coding -> weights.getOrDefault(coding.token(), 0.0) > 0)
                .min(Comparator.comparingDouble(coding -> -weights.getOrDefault(coding.token(), 0.0)))
                .orElse(Coding.IDENTITY);
    }

    private static String header(HttpServletRequest request, String name) {
        return String.join(",", Collections.list(request.getHeaders(name)));
    }
}
