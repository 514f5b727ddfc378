package dev.tidemark.sink;

import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The targets' definitions and what was last seen of them, in the state database. */
@Component
public class TargetStore {
    private static final String FROM = " FROM target t JOIN subscription s ON s.id = t.subscription_id ";

    private final JdbcClient state;

    /**
     * A target's row.
     *
     * @param grouped whether {@link TargetGroups} applies its runs, together with those of other targets
     */
    public record Stored(
            long row, SubscriptionId id, TargetDefinition definition, Seen seen, Erasure erasure, boolean grouped) {}

    /** Newly masked columns whose values, from the runs up to this one, the target still holds. */
    record Erasure(List<String> columns, long throughRun) {}

    record Seen(
            List<String> warnings,
            @Nullable Bookmark bookmark,
            @Nullable String heldBy,
            TargetView.@Nullable Failure error) {}

    TargetStore(JdbcClient state) {
        this.state = state;
    }

    public List<Stored> ofCharacteristic(String name) {
        return select("characteristic = ?", name);
    }

    List<Stored> ofEntity(String name) {
        return select("entity = ?", name);
    }

    List<Stored> ofArea(String name) {
        return select("area = ?", name);
    }

    public List<Stored> all() {
        return select("true");
    }

    public Optional<Stored> find(SubscriptionId id) {
        return select("entity = ? AND subscriber = ?", id.entity(), id.subscriber()).stream()
                .findFirst();
    }

    Optional<Stored> claiming(String claim) {
        return select("claim = ?", claim).stream().findFirst();
    }

    List<SubscriptionId> due() {
        return state.sql("SELECT entity, subscriber" + FROM
                        + "WHERE due_at <= now() AND (NOT grouped OR erase_columns <> '{}') ORDER BY due_at")
                .query(SubscriptionId.class)
                .list();
    }

    void save(long row, TargetDefinition definition, String claim, Bookmark bookmark, List<String> warnings) {
        try {
            state.sql("DELETE FROM target WHERE subscription_id = ?").param(row).update();
            state.sql("""
                            INSERT INTO target (subscription_id, definition_json, warnings_json, claim, bookmark_json, area, characteristic)
                            VALUES (?, ?, ?, ?, ?, ?, ?)
                            """)
                    .params(row, Json.write(definition), Json.write(warnings), claim, Json.write(bookmark))
                    .param(definition.area())
                    .param(definition.characteristic())
                    .update();
        } catch (DuplicateKeyException e) {
            throw ProblemCode.CONFLICT.because("Another subscription has just taken " + claim + ".");
        }
    }

    void group(long row) {
        state.sql("UPDATE target SET grouped = true WHERE subscription_id = ?")
                .param(row)
                .update();
    }

    boolean delete(long row) {
        return state.sql("DELETE FROM target WHERE subscription_id = ?")
                        .param(row)
                        .update()
                == 1;
    }

    /** Leaves the target due, so that another instance soon goes on if this one dies. */
    void keepDue(Stored target, Bookmark bookmark) {
        update(target, "bookmark_json = ?, due_at = now()", Json.write(bookmark));
    }

    void saw(Stored target, Bookmark bookmark, @Nullable String heldBy, Duration nextLook) {
        update(
                target,
                "bookmark_json = ?, held_by = ?, error_json = NULL, due_at = now() + ?::interval",
                Json.write(bookmark),
                heldBy,
                nextLook.toString());
    }

    void requestErasure(Stored target, List<String> columns, long throughRun) {
        update(
                target,
                "erase_columns = erase_columns || ?::text[], erase_through = ?, due_at = now()",
                columns.toArray(String[]::new),
                throughRun);
    }

    /** Has the sink forget what new masks hide. A request that has grown meanwhile stays. */
    void erasePending(Stored target, Sink sink) {
        if (target.erasure().columns().isEmpty()) {
            return;
        }
        sink.erase(target.id(), target.erasure().columns(), target.erasure().throughRun());
        update(
                target,
                "erase_columns = CASE WHEN erase_columns = ?::text[] AND erase_through = ? THEN '{}' ELSE erase_columns END",
                target.erasure().columns().toArray(String[]::new),
                target.erasure().throughRun());
    }

    void failed(Stored target, TargetView.Failure error, Duration nextTry) {
        update(
                target,
                "held_by = NULL, error_json = ?, due_at = now() + ?::interval",
                Json.write(error),
                nextTry.toString());
    }

    /** Leaves a target alone that has been redefined meanwhile. */
    private void update(Stored target, String assignments, @Nullable Object... values) {
        state.sql("UPDATE target SET " + assignments + " WHERE subscription_id = ? AND definition_json = ?")
                .params(values)
                .params(target.row(), Json.write(target.definition()))
                .update();
    }

    private List<Stored> select(String condition, Object... values) {
        return state.sql(
                        "SELECT t.*, entity, subscriber" + FROM + "WHERE " + condition + " ORDER BY entity, subscriber")
                .params(values)
                .query((row, n) -> new Stored(
                        row.getLong("subscription_id"),
                        new SubscriptionId(row.getString("entity"), row.getString("subscriber")),
                        Json.read(row.getString("definition_json"), TargetDefinition.class),
                        new Seen(
                                Json.readList(row.getString("warnings_json"), String.class),
                                optional(row.getString("bookmark_json"), Bookmark.class),
                                row.getString("held_by"),
                                optional(row.getString("error_json"), TargetView.Failure.class)),
                        new Erasure(
                                List.of((String[]) row.getArray("erase_columns").getArray()),
                                row.getLong("erase_through")),
                        row.getBoolean("grouped")))
                .list();
    }

    private static <T> @Nullable T optional(@Nullable String json, Class<T> type) {
        return json == null ? null : Json.read(json, type);
    }
}
