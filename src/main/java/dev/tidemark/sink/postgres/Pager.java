package dev.tidemark.sink.postgres;

import dev.tidemark.http.Page;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.JsonBuffer;
import dev.tidemark.rows.Row;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.util.RawValue;

/** Reads one page of listings as a source would be read, so that values are spelt as everywhere else. */
final class Pager {
    private static final long PAGE_BYTES = 8 << 20;

    private final Source source;
    private final List<ListedRow> rows = new ArrayList<>();
    private final JsonBuffer json = new JsonBuffer(1024);
    private int limit;
    private long bytes;

    record Cursor(int listing, List<String> key) {}

    Pager(Source source, int limit) {
        this.source = source;
        this.limit = limit;
    }

    Page<ListedRow> read(List<Listing> listings, @Nullable String after) {
        Cursor start = after == null ? new Cursor(0, List.of()) : decode(after, listings);
        try {
            for (int i = start.listing(); i < listings.size() && room() > 0; i++) {
                read(i, listings.get(i), i == start.listing() ? start.key() : List.of());
            }
        } catch (Problem problem) {
            throw switch (problem.code()) {
                case SOURCE_UNAVAILABLE -> ProblemCode.TARGET_UNAVAILABLE.because(problem.detail());
                case SOURCE_ERROR -> ProblemCode.TARGET_ERROR.because(problem.detail());
                default -> problem;
            };
        }
        return Page.of(rows.stream(), limit, ListedRow::cursor);
    }

    private void read(int index, Listing listing, List<String> after) {
        try (Snapshot snapshot = source.snapshot(new Origin.Query(listing.query()), new Cancellation())) {
            List<String> names = Column.names(snapshot.relation().columns());
            List<Filter> filters = new ArrayList<>(listing.filters());
            if (!after.isEmpty()) {
                // Redundant, but it lets an index start there.
                filters.add(Filter.of(listing.order().get(0), Filter.Op.GE, after.get(0)));
            }
            Selection selection = Selection.of(names, filters)
                    .inKeyOrder(listing.order(), after)
                    .first(room());
            try (RowCursor cursor = snapshot.read(selection)) {
                while (room() > 0 && cursor.next()) {
                    List<String> key = listing.order().stream()
                            .map(column -> Objects.requireNonNull(cursor.text(names.indexOf(column))))
                            .toList();
                    rows.add(new ListedRow(
                            listing.shape().apply(values(cursor, names)), encode(new Cursor(index, key))));
                    if (bytes >= PAGE_BYTES) {
                        limit = Math.min(limit, rows.size());
                    }
                }
            }
        }
    }

    private int room() {
        return Page.fetchSize(limit) - rows.size();
    }

    private Map<String, Object> values(Row row, List<String> names) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (int column = 0; column < names.size(); column++) {
            json.truncate(0);
            row.writeJson(column, json);
            bytes += json.size() + names.get(column).length();
            values.put(
                    names.get(column), new RawValue(new String(json.array(), 0, json.size(), StandardCharsets.UTF_8)));
        }
        return values;
    }

    private static String encode(Cursor cursor) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(Json.MAPPER.writeValueAsBytes(cursor));
    }

    private static Cursor decode(String after, List<Listing> listings) {
        try {
            Cursor cursor = Json.MAPPER.readValue(Base64.getUrlDecoder().decode(after), Cursor.class);
            if (List.copyOf(cursor.key()).size()
                    == listings.get(cursor.listing()).order().size()) {
                return cursor;
            }
        } catch (RuntimeException malformed) {
            throw foreignCursor();
        }
        throw foreignCursor();
    }

    private static Problem foreignCursor() {
        return ProblemCode.INVALID_REQUEST.because("'after' must be as the 'next' link of this list gave it.");
    }
}
