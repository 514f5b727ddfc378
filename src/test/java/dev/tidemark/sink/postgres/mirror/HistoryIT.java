package dev.tidemark.sink.postgres.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.sink.postgres.PostgresSinkContract;
import dev.tidemark.store.journal.Feed;
import dev.tidemark.support.Response;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryIT extends PostgresSinkContract {

    @Override
    protected String definition(Feed feed) {
        return "{\"kind\":\"TABLE\",\"connection\":\"%s\",\"table\":\"%s\",\"mode\":\"HISTORY\"}"
                .formatted(warehouse, table(feed));
    }

    @Override
    protected String table(Feed feed) {
        return feed.name + ".t";
    }

    @Override
    protected List<String> rows(Feed feed) {
        return lines(dwh, "SELECT id, v FROM " + table(feed) + " WHERE valid_to IS NULL ORDER BY id");
    }

    @Test
    void keepsAVersionForEachRunThatChangesARowAndALoadTouchesOnlyWhatDiffers() {
        Feed feed = history(feed("id int PRIMARY KEY, v text, doc json")
                .change("INSERT INTO %s VALUES (1, 'a', '{}'), (2, 'b', NULL), (3, 'c', NULL)"));
        feed.change("UPDATE %s SET v = 'x' WHERE id = 1; DELETE FROM %s WHERE id = 2; UPDATE %s SET v = v")
                .load();
        feed.load("REPEAT");
        feed.change("INSERT INTO %s VALUES (2, 'b')").load();
        assertThat(versions(feed))
                .containsExactly("1 a next", "1 x current", "2 b deleted", "2 b current", "3 c current");

        feed.change("UPDATE %s SET v = NULL WHERE id = 2; DELETE FROM %s WHERE id = 3")
                .load("FULL");
        feed.load();

        assertThat(versions(feed))
                .containsExactly("1 a next", "1 x current", "2 b deleted", "2 b next", "2 - current", "3 c deleted");
        assertThat(dwh.strings("SELECT v FROM %s WHERE id = 1 AND valid_from = '%s'"
                        .formatted(table(feed), api.get(feed.path + "/runs/2").text("/startedAt"))))
                .containsExactly("x");
    }

    @Test
    void keepsAVersionForEachTransactionOnceWhateverIsReadAgain() {
        Feed feed =
                history(feed("id int PRIMARY KEY, v text", LOG, ALL_VERSIONS).change("INSERT INTO %s VALUES (1, 'a')"));
        feed.change("UPDATE %s SET v = 'b'")
                .change("BEGIN; UPDATE %s SET v = 'unseen'; UPDATE %s SET v = 'a'; COMMIT")
                .change("UPDATE %s SET v = v")
                .change("UPDATE %s SET id = 2")
                .change("INSERT INTO %s VALUES (1, 'c')")
                .load();
        List<String> expected = List.of("1 a next", "1 b next", "1 a deleted", "1 c current", "2 a current");
        assertThat(versions(feed)).isEqualTo(expected);
        String committedAt = Response.parse(api.get(feed.path + "/runs/2/packages/1")
                        .body()
                        .lines()
                        .findFirst()
                        .orElseThrow())
                .get("_committed_at")
                .asString();
        assertThat(dwh.strings("SELECT v FROM %s WHERE valid_from = '%s'".formatted(table(feed), committedAt)))
                .containsExactly("b");

        feed.load("REPEAT");
        assertThat(versions(feed)).isEqualTo(expected);

        feed.change("UPDATE %s SET v = 'd' WHERE id = 2")
                .change("UPDATE %s SET v = 'e' WHERE id = 2")
                .load("FULL");
        feed.load();
        assertThat(versions(feed)).endsWith("1 c current", "2 a next", "2 e current");
    }

    @Test
    void oldVersionsOutliveAChangeOfTypeAndARunOfSomeColumns() {
        Feed feed = history(
                feed("id int PRIMARY KEY, v text, valid_to text").change("INSERT INTO %s VALUES (1, 'x7', 'theirs')"));
        feed.change("ALTER TABLE %s ALTER v TYPE int USING substr(v, 2)::int").load();
        feed.change("UPDATE %s SET v = 8");
        api.post(feed.path + "/runs", "{\"type\":\"FULL\",\"columns\":[\"v\"]}").expect(201);
        feed.apply().expect(200);

        assertThat(versions(feed)).containsExactly("1 x7 next", "1 7 next", "1 8 current");
        assertThat(dwh.strings("SELECT %s FROM %s"
                        .formatted(feed.target().at("/columnNames/valid_to").asString(), table(feed))))
                .containsOnly("theirs");
    }

    @Test
    void aVersionNeverBeginsBeforeTheOneItFollows() {
        Feed feed = history(feed("id int PRIMARY KEY, v text").change("INSERT INTO %s VALUES (1, 'a')"));
        dwh.execute("UPDATE " + table(feed) + " SET valid_from = valid_from + interval '1 hour'");

        feed.change("UPDATE %s SET v = 'b'").load();

        assertThat(versions(feed)).containsExactly("1 a next", "1 b current");
    }

    @Test
    void refusesAnEntityWithoutAKeyAndATableThatIsAMirror() {
        Feed keyless = feed("v text", "\"delta\":{\"method\":\"NONE\"}", "{\"initMode\":\"FULL_EACH_RUN\"}");
        assertThat(keyless.putTarget(definition(keyless)).expect(422).detail()).contains("needs a key");

        Feed feed = feed("id int PRIMARY KEY, v text");
        feed.putTarget(definition(feed).replace("HISTORY", "OVERWRITE")).expect(201);
        assertThat(feed.putTarget(definition(feed)).expect(422).detail()).contains("valid_from");
    }

    private Feed history(Feed feed) {
        feed.putTarget(definition(feed)).expect(201);
        feed.load();
        return feed;
    }

    /** Each version with what ends it. */
    private List<String> versions(Feed feed) {
        return lines(dwh, """
                SELECT id, v, CASE WHEN valid_to IS NULL THEN 'current' WHEN valid_to <= valid_from THEN 'empty'
                    WHEN valid_to = lead(valid_from) OVER w THEN 'next' WHEN valid_to > lead(valid_from) OVER w THEN 'overlaps'
                    ELSE 'deleted' END
                FROM %s WINDOW w AS (PARTITION BY id ORDER BY valid_from) ORDER BY id, valid_from""".formatted(table(feed)));
    }
}
