package dev.tidemark.sink.postgres.masterdata;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IntervalsIT extends MasterDataTest {
    private static final String BOTH = ",\"attributes\":[\"owner\"],\"timeDependentAttributes\":[\"manager\"]";

    @ParameterizedTest
    @ValueSource(strings = {"cc", "cc, valid_from"})
    void aLoadIsLaidOverTheMostRecentVersion(String key) {
        Feed feed = managers(key);
        feed.change("INSERT INTO %s VALUES ('1', '2020-01-01', '2020-12-31', 'Ann')")
                .load();
        assertThat(q())
                .containsExactly(
                        "A/ 1000-01-01 2019-12-31 -", "A/ 2020-01-01 2020-12-31 Ann", "A/ 2021-01-01 9999-12-31 -");

        feed.change(
                        "INSERT INTO %s VALUES ('1', '2020-07-01', '2021-06-30', 'Bob') ON CONFLICT (" + key
                                + ") DO UPDATE"
                                + " SET valid_from = excluded.valid_from, valid_to = excluded.valid_to, manager = excluded.manager")
                .load();

        assertThat(q())
                .containsExactly(
                        "A/ 1000-01-01 2019-12-31 -",
                        "A/D 2020-01-01 2020-12-31 Ann",
                        "A/D 2021-01-01 9999-12-31 -",
                        "M/I 2020-01-01 2020-06-30 Ann",
                        "M/I 2020-07-01 2021-06-30 Bob",
                        "M/I 2021-07-01 9999-12-31 -");
        assertThat(records("keyDate=2020-08-01", "manager")).containsExactly("Ann");
        assertThat(records("keyDate=20200701&version=MOST_RECENT", "manager", "datefrom", "dateto"))
                .containsExactly("Bob 2020-07-01 2021-06-30");
        assertThat(records("keyDate=2020-06-30&version=MOST_RECENT", "manager")).containsExactly("Ann");
        assertThat(records("", "manager")).containsExactly("-");
        assertThat(pending())
                .containsExactly(
                        "{kind:TIME_DEPENDENT_ATTRIBUTES,key:{cc:1},datefrom:2020-07-01,dateto:2020-12-31,old:{manager:Ann},new:{manager:Bob}}",
                        "{kind:TIME_DEPENDENT_ATTRIBUTES,key:{cc:1},datefrom:2021-01-01,dateto:2021-06-30,old:{manager:null},new:{manager:Bob}}");

        changeRun().expect(201);
        assertThat(q()).hasSize(4).allMatch(row -> row.startsWith("A/ "));
    }

    @Test
    void aShortenedOrDeletedIntervalLeavesNoTailAndTheLatestGivesTheOtherAttributes() {
        define(BOTH).expect(201);
        Feed feed = feed("id int PRIMARY KEY, cc text, valid_from date, valid_to date, manager text, owner text");
        attach(feed, "ATTRIBUTES", DATED).expect(201);
        feed.change("""
                INSERT INTO %s VALUES (1, '1', '-infinity', '2020-12-31', 'Ann', 'old'), (2, '1', '2020-07-01', 'infinity', 'Bob', 'new')
                """).load();
        assertThat(mostRecent()).containsExactly("1 new 1000-01-01 2020-06-30 Ann", "1 new 2020-07-01 9999-12-31 Bob");

        feed.change("UPDATE %s SET valid_to = '2020-03-31' WHERE id = 1; UPDATE %s SET cc = '2' WHERE id = 2")
                .load();

        assertThat(mostRecent())
                .containsExactly(
                        "1 old 1000-01-01 2020-03-31 Ann", "1 old 2020-04-01 9999-12-31 -",
                        "2 new 1000-01-01 2020-06-30 -", "2 new 2020-07-01 9999-12-31 Bob");

        feed.change("UPDATE %s SET cc = NULL WHERE id = 2").run("DELTA");
        assertThat(feed.apply().expect(422).detail()).contains("NULL in [cc]");
    }

    @Test
    void twoSubscriptionsBringOneKindOfAttributeEachAndSapSpellsTheDays() {
        define(BOTH).expect(201);
        Feed owners = feed("cc text PRIMARY KEY, owner text");
        Feed managers =
                feed("cc text, valid_from char(8), valid_to numeric(8), manager text, PRIMARY KEY (cc, valid_from)");
        assertThat(attach(managers, "ATTRIBUTES", "").expect(422).detail()).contains("dateFrom");
        assertThat(attach(owners, "ATTRIBUTES", "").expect(201).text("/warnings/0"))
                .contains("[manager]");
        attach(managers, "ATTRIBUTES", DATED).expect(201);

        owners.change("INSERT INTO %s VALUES ('1', 'Sales'), ('2', 'Web')").load();
        managers.change(
                        "INSERT INTO %s VALUES ('1', '00000000', 20191231, 'Ann'), ('1', '20200101', 0, 'Bob'), ('3', '', NULL, 'Cy')")
                .load();

        assertThat(mostRecent())
                .containsExactly(
                        "1 Sales 1000-01-01 2019-12-31 Ann", "1 Sales 2020-01-01 9999-12-31 Bob",
                        "2 Web 1000-01-01 9999-12-31 -", "3 - 1000-01-01 9999-12-31 Cy");
        assertThat(pending()).isEmpty();

        long run = managers.change("INSERT INTO %s VALUES ('4', 'tomorrow', 0, 'Di')")
                .run("DELTA");
        assertThat(managers.apply().expect(422).detail())
                .contains(run + ":1:1", "'valid_from'")
                .doesNotContain("tomorrow");
    }

    @Test
    void anIntervalThatEndsBeforeItStartsFailsTheApplyAndNamesItsOffset() {
        Feed feed = managers("cc, valid_from").change("""
                INSERT INTO %s SELECT n, '2020-01-01', CASE n WHEN 4 THEN date '2019-12-31' ELSE '2020-01-01' END, 'Ann'
                FROM generate_series(1, 5) n
                """);
        api.post(feed.path + "/runs", "{\"packageRows\":2}").expect(201);

        assertThat(feed.apply().expect(422).detail())
                .contains("offset 1:2:2", "ends before it starts")
                .doesNotContain("2019");
        assertThat(q()).isEmpty();
        assertThat(feed.unconfirmedRuns()).isOne();

        feed.change("DELETE FROM %s WHERE cc = '4'").load("FULL");
        assertThat(records("keyDate=2020-01-01", "cc", "manager")).containsExactly("1 Ann", "2 Ann", "3 Ann", "5 Ann");
    }

    private List<String> q() {
        return lines(
                dwh,
                "SELECT objvers || '/' || changed, datefrom, dateto, manager FROM md.q_" + name
                        + " ORDER BY objvers, datefrom");
    }

    private List<String> mostRecent() {
        return lines(
                dwh,
                "SELECT cc, owner, datefrom, dateto, manager FROM md." + name + "_most_recent ORDER BY cc, datefrom");
    }
}
