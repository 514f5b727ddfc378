package dev.tidemark.source.odp;

import dev.tidemark.input.Json;
import dev.tidemark.rows.Column;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** One page of a feed. Olingo would hold it whole, and SAP may ignore the page size that it is asked for. */
final class FeedPage implements AutoCloseable {
    private final Gateway.Answer answer;
    private final GatewayErrors errors;
    private final Map<String, Integer> wanted;
    private final List<Column> columns;
    private final int maxRowBytes;
    private final Map<String, String> links = new HashMap<>();
    private @Nullable JsonParser parser;
    private boolean hasResults;
    private boolean inList;
    private boolean inDeleted;

    /** @param wanted the position of each column that is to be read */
    FeedPage(Gateway.Answer answer, OdpSource source, EntitySet set, Map<String, Integer> wanted) {
        this.answer = answer;
        this.errors = source.gateway().errors();
        this.wanted = wanted;
        this.columns = set.columns();
        this.maxRowBytes = (int) Math.min(source.limits().maxRowSize().toBytes(), Integer.MAX_VALUE);
    }

    /** Reads the next record into the row; null at the end, and only if the page was whole. */
    @Nullable
    RecordImage next(JsonRow row) {
        try {
            JsonParser json = parser == null ? open() : parser;
            while (!inList || json.nextToken() == JsonToken.END_ARRAY) {
                inList = findList(json);
                if (!inList) {
                    finish(json);
                    return null;
                }
            }
            return readRecord(json, row);
        } catch (JacksonException e) {
            throw answer.broken(e);
        }
    }

    /** Gives the link {@code __next} or {@code __delta}, once the page has been read. */
    @Nullable
    QueryOptions link(String name) {
        String link = links.getOrDefault(name, "");
        return link.isBlank() ? null : QueryOptions.ofLink(link);
    }

    private JsonParser open() {
        JsonParser json = JsonFactory.builder()
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxStringLength(maxRowBytes)
                        .build())
                .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                .build()
                .createParser(ObjectReadContext.empty(), answer.body());
        parser = json;
        if (json.nextToken() != JsonToken.START_OBJECT
                || !"d".equals(json.nextName())
                || json.nextToken() != JsonToken.START_OBJECT) {
            throw errors.unexpected("is no feed");
        }
        return json;
    }

    /** Moves into the next list of records, noting the links on the way. */
    private boolean findList(JsonParser json) {
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            JsonToken value = json.nextToken();
            inDeleted = name.equals("__deleted");
            if (value == JsonToken.START_ARRAY && (inDeleted || name.equals("results"))) {
                hasResults |= !inDeleted;
                return true;
            }
            if (value == JsonToken.VALUE_STRING && (name.equals("__next") || name.equals("__delta"))) {
                links.put(name, json.getString());
            }
            json.skipChildren();
        }
        return false;
    }

    /** Anything but a clean end could pass for a delta with no changes. */
    private void finish(JsonParser json) {
        if (!hasResults || json.nextToken() != JsonToken.END_OBJECT || json.nextToken() != null) {
            throw errors.unexpected("is no whole feed");
        }
    }

    private RecordImage readRecord(JsonParser json, JsonRow row) {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            throw errors.unexpected("is no feed");
        }
        row.clear();
        String changeMode = "";
        String counter = "";
        for (String name = json.nextName(); name != null; name = json.nextName()) {
            JsonToken value = json.nextToken();
            Integer position = wanted.get(name);
            if (value == JsonToken.VALUE_NULL) {
                continue;
            }
            if (position != null) {
                row.set(position, columns.get(position), value.isScalarValue() ? json.getString() : structure(json));
                if (row.bytes() > maxRowBytes) {
                    throw errors.rowTooLarge();
                }
            } else if (name.equals(EntitySet.CHANGE_MODE)) {
                changeMode = json.getString();
            } else if (name.equals(EntitySet.COUNTER)) {
                counter = json.getString();
            }
            json.skipChildren();
        }
        return inDeleted ? RecordImage.DELETED : RecordImage.of(changeMode, counter);
    }

    /** Reads a property of a complex type as JSON text. */
    private String structure(JsonParser json) {
        StringWriter text = new StringWriter();
        try (JsonGenerator copy = Json.MAPPER.createGenerator(text)) {
            copy.copyCurrentEventExact(json);
            for (int depth = 1; depth > 0; copy.copyCurrentEventExact(json)) {
                JsonToken token = json.nextToken();
                depth += (token.isStructStart() ? 1 : 0) - (token.isStructEnd() ? 1 : 0);
                if (text.getBuffer().length() > maxRowBytes) {
                    throw errors.rowTooLarge();
                }
            }
        }
        return text.toString();
    }

    @Override
    public void close() {
        if (parser != null) {
            parser.close();
        }
        answer.close();
    }
}
