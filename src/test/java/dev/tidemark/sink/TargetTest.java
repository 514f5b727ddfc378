package dev.tidemark.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import dev.tidemark.support.TestDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import tools.jackson.databind.JsonNode;

/** The base of tests with a target database. */
public abstract class TargetTest extends ServiceTest {
    protected static final String TRIGGER = "\"delta\":{\"method\":\"TRIGGER\"}";

    protected static final String LOG = "\"delta\":{\"method\":\"LOG\"}";
    protected static final String ALL_VERSIONS = "{\"versions\":\"ALL\"}";

    protected TestDatabase dwh;

    /** The name of the connection to {@link #dwh}. */
    protected String warehouse;

    private String logConnection;

    /** A source table, its entity and a subscription, all of one name. */
    protected final class Feed {
        public final String name;
        public final String path;

        private Feed(String name) {
            this.name = name;
            this.path = "/subscriptions/" + name + "/" + name;
        }

        /** Runs SQL in the source, with the table for each {@code %s}. */
        public Feed change(String sql) {
            db.execute(sql.replace("%s", name));
            return this;
        }

        public Response putTarget(String json, Object... arguments) {
            return api.put(path + "/target", json, arguments);
        }

        public JsonNode target() {
            return api.get(path + "/target").expect(200).json();
        }

        /** Completes a run, which may not have been applied yet. */
        public long run(String type) {
            return api.post(path + "/runs", "{\"type\":\"%s\"}", type)
                    .expect(201)
                    .json()
                    .get("number")
                    .asLong();
        }

        /** Applies what is waiting, or answers why not. */
        public Response apply() {
            return api.post(path + "/target/apply");
        }

        public void load() {
            load("DELTA");
        }

        public void load(String type) {
            long run = run(type);
            assertThat(apply().expect(200).json().get("appliedRun").asLong()).isEqualTo(run);
        }

        public long unconfirmedRuns() {
            return api.get(path).json().get("unconfirmedRuns").asLong();
        }

        /** Waits for the service to apply the run unasked. */
        public void awaitApplied(long run) {
            await().atMost(Duration.ofSeconds(60))
                    .untilAsserted(() ->
                            assertThat(target().path("appliedRun").asLong(0)).isEqualTo(run));
        }
    }

    @BeforeAll
    final void openWarehouse() {
        dwh = newDatabase();
        warehouse = connection(dwh.settings().asTarget());
        logConnection = connection(db.settings().withUnboundedSlot());
    }

    protected final Feed feed(String columns) {
        return feed(columns, TRIGGER, "{}");
    }

    /** @param entity the fields of the entity behind its connection and table */
    protected final Feed feed(String columns, String entity, String subscription) {
        return feed(entity.equals(LOG) ? logConnection : connection, columns, entity, subscription);
    }

    protected final Feed feed(String source, String columns, String entity, String subscription) {
        Feed feed = new Feed(unique("feed"));
        db.execute("CREATE TABLE " + feed.name + " (" + columns + ")");
        api.put("/entities/" + feed.name, "{\"connection\":\"%s\",\"table\":\"%s\",%s}", source, feed.name, entity)
                .expect(201);
        api.put(feed.path, subscription).expect(201);
        return feed;
    }

    /** The query's rows, each with spaces between its values and a dash for NULL. */
    protected static List<String> lines(TestDatabase database, String query) {
        return database.jdbc()
                .sql(query)
                .query((row, n) -> {
                    List<String> values = new ArrayList<>();
                    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
                        values.add(Objects.requireNonNullElse(row.getString(column), "-"));
                    }
                    return String.join(" ", values);
                })
                .list();
    }

    /** Some fields of a list's items, spelt as by {@link #lines}. */
    protected final List<String> listed(String path, String... fields) {
        return api.items(path).stream()
                .map(item -> Stream.of(fields)
                        .map(item::required)
                        .map(value -> value.isNull() ? "-" : value.asString())
                        .collect(Collectors.joining(" ")))
                .toList();
    }
}
