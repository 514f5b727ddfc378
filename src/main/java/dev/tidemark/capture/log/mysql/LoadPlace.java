package dev.tidemark.capture.log.mysql;

import dev.tidemark.capture.Reloads;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.Masking;
import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.jdbc.Alias;
import dev.tidemark.source.mysql.MysqlSnapshot;
import dev.tidemark.store.journal.Chunks;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.store.journal.Horizon;
import dev.tidemark.store.journal.JournalEntry;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/**
 * Finds the exact place of a snapshot in the log, so that a load and the versions behind it neither lose nor double a
 * change. Without a global lock, MySQL tells only two places between which it lies. Commits show in the log's order, so
 * it is the place at which the rows that were written in between are as the snapshot has them.
 */
final class LoadPlace {
    private static final int MOST_WRITES = 50_000;
    private static final UUID ABSENT = new UUID(0, 0);

    /** @param row a digest of what the key's row is from now on */
    private record Write(long place, List<String> key, UUID row) {}

    private final MysqlSnapshot snapshot;
    private final Feed feed;
    private final VersionSpec spec;
    private final List<String> names;
    private final List<String> key;
    private final Mac mac;
    private final List<Write> writes = new ArrayList<>();

    /** Each written key's row before the first write. */
    private final Map<List<String>, UUID> first = new HashMap<>();

    LoadPlace(MysqlSnapshot snapshot, Feed feed, List<String> key, Masking masking) {
        this.snapshot = snapshot;
        this.feed = feed;
        this.spec = Objects.requireNonNull(LoggedTable.Spec.of(feed).versions());
        this.names = spec.names();
        this.key = key;
        this.mac = masking.newMac();
    }

    /** If several places fit, the table is the same at each, and the last is taken. */
    long within(JournalBounds bounds, Chunks chunks) {
        String gap = chunks.between(feed.id(), Horizon.before(bounds.seen()), Horizon.before(bounds.unseen()))
                .gap();
        if (gap != null) {
            throw Reloads.because(gap);
        }
        chunks.read(feed, Horizon.before(bounds.seen()), Horizon.before(bounds.unseen()), this::note);
        Map<List<String>, UUID> shown = lookUp(List.copyOf(first.keySet()));
        Set<List<String>> differing = new HashSet<>(first.keySet());
        differing.removeIf(one -> shown.getOrDefault(one, ABSENT).equals(first.get(one)));
        long found = -1;
        long previous = -1;
        for (Write write : writes) {
            if (write.place() != previous && differing.isEmpty()) {
                found = write.place();
            }
            previous = write.place();
            if (shown.getOrDefault(write.key(), ABSENT).equals(write.row())) {
                differing.remove(write.key());
            } else {
                differing.add(write.key());
            }
        }
        if (!differing.isEmpty() && found < 0) {
            throw unclear();
        }
        return differing.isEmpty() ? bounds.unseen() : found;
    }

    private void note(JournalEntry entry) {
        if (writes.size() == MOST_WRITES) {
            throw unclear();
        }
        IntFunction<@Nullable String> texts = place -> {
            byte[] value = entry.values()[place];
            return value == null ? null : new String(value, StandardCharsets.UTF_8);
        };
        boolean old = entry.kind() == JournalEntry.Kind.REPLACED || entry.kind() == JournalEntry.Kind.DELETED;
        UUID row = digest(texts);
        first.putIfAbsent(keyOf(texts), old ? row : ABSENT);
        writes.add(new Write(entry.commit().position(), keyOf(texts), old ? ABSENT : row));
    }

    private Map<List<String>, UUID> lookUp(List<List<String>> keys) {
        Alias table = snapshot.alias("t");
        Map<List<String>, UUID> shown = new HashMap<>();
        for (int from = 0; from < keys.size(); from += KeyLookup.BATCH) {
            List<List<String>> batch = keys.subList(from, Math.min(from + KeyLookup.BATCH, keys.size()));
            try (RowCursor rows = snapshot.stream(
                    names.stream().map(table::ref).toList(),
                    snapshot.fromWhere(List.of(KeyLookup.among(key, batch))),
                    table.columns(names))) {
                while (rows.next()) {
                    shown.put(keyOf(rows::text), digest(place -> masked(place, rows.text(place))));
                }
            }
        }
        return shown;
    }

    private @Nullable String masked(int place, @Nullable String text) {
        return text != null && spec.masks().get(names.get(place)) == Mask.HASH ? Masking.hash(mac, text) : text;
    }

    private List<String> keyOf(IntFunction<@Nullable String> texts) {
        return key.stream()
                .map(part -> texts.apply(names.indexOf(part)))
                .map(LoadPlace::present)
                .toList();
    }

    private static String present(@Nullable String part) {
        if (part == null) {
            throw unclear();
        }
        return part;
    }

    /** In MariaDB a virtual column may depend on the clock. */
    private UUID digest(IntFunction<@Nullable String> texts) {
        return UUID.nameUUIDFromBytes(Json.MAPPER.writeValueAsBytes(IntStream.range(0, names.size())
                .filter(place -> !spec.columns().get(place).virtual())
                .mapToObj(texts)
                .toList()));
    }

    private static Problem unclear() {
        return ProblemCode.INTERRUPTED.because(
                "The commits under way left the load without a certain place in the binary log. Ask again.");
    }
}
