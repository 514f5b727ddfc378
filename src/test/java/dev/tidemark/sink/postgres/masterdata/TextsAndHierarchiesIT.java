package dev.tidemark.sink.postgres.masterdata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Response;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class TextsAndHierarchiesIT extends MasterDataTest {
    private static final String TEXTS = ",\"language\":\"lang\",\"short\":\"brief\",\"long\":\"LENGTHY\"";
    private static final String ORG = ",\"hierarchy\":\"org\",\"node\":\"node\",\"parent\":\"parent\"";

    @Test
    void everyTargetRefillsDroppedTablesWhicheverCreatesThemAgain() {
        Feed owners = owners().change("INSERT INTO %s VALUES ('1', 'Ann')");
        Feed texts = feed("cc text PRIMARY KEY, brief text").change("INSERT INTO %s VALUES ('1', 'Sales')");
        Feed nodes = feed("node text PRIMARY KEY, parent text").change("INSERT INTO %s VALUES ('1', NULL)");
        attach(texts, "TEXTS", ",\"short\":\"brief\"").expect(201);
        attach(nodes, "HIERARCHY", ORG).expect(201);
        List<Feed> feeds = List.of(texts, owners, nodes);
        feeds.forEach(Feed::load);

        dwh.execute("DROP TABLE md.p_%1$s, md.h_%1$s CASCADE".formatted(name));
        feeds.forEach(feed -> feed.apply().expect(200));

        assertThat(records("", "owner", "short")).containsExactly("Ann Sales");
        assertThat(listed(path + "/hierarchies/org?version=MOST_RECENT", "node"))
                .containsExactly("1");
    }

    @Test
    void textsAreActiveAtOnce() {
        owners().change("INSERT INTO %s VALUES ('1', 'Ann'), ('2', 'Bob')").load();
        Feed texts = feed("cc text, lang text, brief text, lengthy text, PRIMARY KEY (cc, lang)");
        assertThat(attach(texts, "TEXTS", ",\"short\":\"brief\"").expect(422).detail())
                .contains("'language'");
        attach(texts, "TEXTS", ",\"language\":\"lang\"").expect(422);
        assertThat(attach(texts, "TEXTS", TEXTS).expect(201).text("/long")).isEqualTo("lengthy");
        texts.change(
                        "INSERT INTO %s VALUES ('1', 'EN', 'Sales', 'Sales office'), ('1', 'DE', 'Vertrieb', NULL), ('2', 'EN', 'Web', '')")
                .load();

        texts.change("UPDATE %s SET brief = 'Selling' WHERE brief = 'Sales'; DELETE FROM %s WHERE cc = '2'")
                .load();

        assertThat(records("language=en", "owner", "short", "medium", "long"))
                .containsExactly("Ann Selling - Sales office", "Bob - - -");
        assertThat(records("language=DE", "short")).containsExactly("Vertrieb", "-");
        assertThat(records("", "short")).containsExactly("-", "-");
        assertThat(pending()).isEmpty();

        texts.change("DELETE FROM %s WHERE lang = 'DE'").load("FULL");
        assertThat(lines(dwh, "SELECT cc, language FROM md.t_" + name)).containsExactly("1 EN");
    }

    @Test
    void aCharacteristicMayHaveOnlyTextsWithNoLanguage() {
        define("").expect(201);
        Feed texts = feed("cc int PRIMARY KEY, brief text");
        attach(texts, "TEXTS", ",\"short\":\"brief\",\"medium\":\"brief\"").expect(201);
        texts.change("INSERT INTO %s VALUES (1, 'Sales')").load();

        assertThat(records("language=DE", "cc", "short", "medium")).containsExactly("1 Sales Sales");
        assertThat(pending()).isEmpty();
    }

    @Test
    void aHierarchyIsVersionedAsAWhole() {
        Feed tree = hierarchy();
        assertThat(nodes("ACTIVE")).isEmpty();
        api.get(path + "/hierarchies/other").expect(404);
        tree.change("INSERT INTO %s VALUES ('all', NULL), ('a', 'all'), ('b', 'all')")
                .load();
        assertThat(nodes("ACTIVE")).isEmpty();
        assertThat(changeRun().expect(201).text("/changes/0/hierarchies/0")).isEqualTo("org");
        assertThat(nodes("ACTIVE")).containsExactly("a all 2", "all - 1", "b all 2");

        tree.change("UPDATE %s SET parent = 'a' WHERE node = 'b'; INSERT INTO %s VALUES ('c', '')")
                .load();
        assertThat(nodes("ACTIVE")).containsExactly("a all 2", "all - 1", "b all 2");
        assertThat(nodes("MOST_RECENT")).containsExactly("a all 2", "all - 1", "b a 3", "c - 1");
        assertThat(pending())
                .containsExactly(
                        "{kind:HIERARCHY,key:{hierarchy:org,node:b},old:{parent:all},new:{parent:a}}",
                        "{kind:HIERARCHY,key:{hierarchy:org,node:c},old:null,new:{parent:null}}");

        tree.change("UPDATE %s SET parent = 'all' WHERE node = 'b'; DELETE FROM %s WHERE node = 'c'")
                .load();
        assertThat(dwh.strings("SELECT objvers || changed FROM md.h_" + name)).containsExactly("A", "A", "A");

        tree.change("DELETE FROM %s").load();
        assertThat(nodes("MOST_RECENT")).isEmpty();
        api.delete(path + "/pending").expect(200);
        assertThat(nodes("MOST_RECENT")).hasSize(3);
        attach(feed("node text PRIMARY KEY, parent text"), "HIERARCHY", ORG).expect(409);
    }

    @Test
    void aCycleOrAMissingParentIsStoredButStopsTheWholeChangeRun() {
        String other = name;
        Feed owners = owners();
        owners.change("INSERT INTO %s VALUES ('1', 'Ann')").load();
        owners.change("UPDATE %s SET owner = 'Bob'").load();
        nameCharacteristic();
        Feed tree = hierarchy();
        Supplier<Response> both = () -> api.post("/change-runs", "{\"characteristics\":[\"%s\",\"%s\"]}", other, name);

        tree.change("INSERT INTO %s VALUES ('all', NULL), ('a', 'b'), ('b', 'a')")
                .load();
        assertThat(both.get().expect(409).detail()).contains("'org'", "cycle");
        assertThat(nodes("MOST_RECENT")).containsExactly("a b -", "all - 1", "b a -");
        tree.change("UPDATE %s SET parent = 'gone' WHERE node = 'a'").load();
        both.get().expect(409);
        assertThat(listed("/characteristics/" + other + "/records", "owner")).containsExactly("Ann");

        tree.change("UPDATE %s SET parent = 'all' WHERE node = 'a'").load();
        both.get().expect(201);
        assertThat(nodes("ACTIVE")).containsExactly("a all 2", "all - 1", "b a 3");
        assertThat(listed("/characteristics/" + other + "/records", "owner")).containsExactly("Bob");
    }

    private Feed hierarchy() {
        define("").expect(201);
        Feed tree = feed("node text PRIMARY KEY, parent text");
        attach(tree, "HIERARCHY", ORG).expect(201);
        return tree;
    }

    private List<String> nodes(String version) {
        return listed(path + "/hierarchies/org?version=" + version, "node", "parent", "level");
    }
}
