package dev.tidemark.capture.pointer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Which rows a pointer selects, on each kind of column. */
class PointerRulesIT extends PointerTestBase {

    @Test
    void numericSafetyIntervals() {
        sql("CREATE TABLE $t (id int PRIMARY KEY); INSERT INTO $t SELECT generate_series(10001, 10025)");
        define("'method':'NUMERIC','field':'id','safetyUpper':5,'safetyLower':1")
                .expect(201);
        Replica replica = reader("'startPointer':10011");

        assertThat(sync(replica)).hasSize(11).startsWith("U10010").endsWith("U10020");
        assertSelected(replica, "10010", "10020");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            timestamptz    | at::timestamptz
            timestamp(0)   | at
            char(14)       | to_char(at, 'YYYYMMDDHH24MISS')
            numeric(15)    | to_char(at, 'YYYYMMDDHH24MISS')::numeric
            numeric(21, 7) | to_char(at, 'YYYYMMDDHH24MISS')::numeric
            bigint         | to_char(at, 'YYYYMMDDHH24MISS')::bigint""")
    void timestampSafetyIntervals(String type, String spelling) {
        sql("""
                SET TIME ZONE 'UTC'; CREATE TABLE $t (id int PRIMARY KEY, changed %s);
                INSERT INTO $t SELECT id, %s FROM (VALUES (1, timestamp '2006-08-04 11:29:58'),
                    (2, '2006-08-04 11:29:59'), (3, '2006-08-05 07:59:55'), (4, '2006-08-05 07:59:56')) v (id, at)""".formatted(type, spelling));
        define("'method':'TIMESTAMP','field':'changed','zone':'utc','safetyUpper':5,'safetyLower':1")
                .expect(201);
        Replica replica = reader("'startPointer':'20060804113000','changeTimeField':'_at'");

        List<JsonNode> rows = replica.sync("?until=20060805080000");

        assertThat(rows)
                .extracting(row -> row.get("_at").asString())
                .containsExactly("2006-08-04T11:29:59Z", "2006-08-05T07:59:55Z");
        assertSelected(replica, "2006-08-04T11:29:59Z", "2006-08-05T07:59:55Z");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            date        | day
            char(8)     | to_char(day, 'YYYYMMDD')
            integer     | to_char(day, 'YYYYMMDD')::int
            timestamp   | day + time '23:59:59.5'
            timestamptz | day::timestamp AT TIME ZONE 'Asia/Tokyo'""")
    void theDayBecomesThePointerWhateverTheDataHolds(String type, String spelling) {
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, changed %s);
                INSERT INTO $t SELECT id, %s FROM (VALUES (1, date '2006-07-31'), (2, '2006-08-01'),
                    (3, '2006-08-02'), (4, '2006-08-05')) v (id, day)""".formatted(type, spelling));
        define("'method':'CALDAY','field':'changed','zone':'Asia/Tokyo','safetyUpper':0,'guard':false")
                .expect(201);
        Replica replica = reader("'startPointer':'2006-07-31'");

        assertThat(syncUntil(replica, "20060804")).containsExactly("U2", "U3");
        assertSelected(replica, "2006-08-01", "2006-08-04");
        assertThat(lastRun(replica).get("guard").asString()).isEqualTo("OFF");
    }

    @Test
    void keepsEveryDigitOfAPointer() {
        sql("""
                CREATE TABLE $t (id bigint PRIMARY KEY, changed timestamptz);
                INSERT INTO $t VALUES (9007199254740995, '2006-08-04 10:00:00.000777Z')""");
        Replica byId = loaded("'method':'NUMERIC','field':'id'");
        assertThat(pointer(byId)).isEqualTo("9007199254740995");
        assertThat(sync(byId)).isEmpty();
        sql("INSERT INTO $t VALUES (9007199254740996, '2006-08-04 10:00:00.000778Z')");
        assertThat(sync(byId)).containsExactly("U9007199254740996");

        String table = name;
        chooseName();
        define(connection, "'table':'" + table + "'", "'method':'TIMESTAMP','field':'changed'")
                .expect(201);
        Replica byTime = reader("'startPointer':'2006-08-04 10:00:00.000776'");
        assertThat(syncUntil(byTime, "2006-08-04T10:00:00.000777Z")).containsExactly("U9007199254740995");
        assertThat(pointer(byTime)).isEqualTo("2006-08-04T10:00:00.000777Z");
        assertThat(sync(byTime)).containsExactly("U9007199254740996");
        assertThat(sync(byTime)).isEmpty();
    }

    @Test
    void aFallbackCountsWhereTheChangeDateIsEmpty() {
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, aedat char(8), erdat date NOT NULL);
                INSERT INTO $t VALUES (1, NULL, '2006-08-01'), (2, '00000000', '2006-08-01'), (3, '', '2006-08-01'),
                    (4, '20060802', '2006-08-01'), (5, '20060801', '2006-07-01'), (6, NULL, '2006-07-01')""");
        define("'method':'CALDAY','field':'aedat','fallbackField':'erdat'").expect(201);
        Replica replica = reader("'startPointer':'20060731'");

        assertThat(syncUntil(replica, "2006-08-02")).containsExactly("U1", "U2", "U3", "U5");
        assertThat(syncUntil(replica, "2006-08-03")).containsExactly("U4");
    }

    @ParameterizedTest
    @CsvSource({"char(8), char(6)", "date, time", "numeric(8), integer"})
    void aTimeFieldStandsBesideADay(String dayType, String timeType) {
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, aedat %1$s, aezet %2$s, erdat %1$s);
                INSERT INTO $t VALUES (1, '20060804', '083000', NULL), (2, '20060804', '083001', NULL),
                    (3, '20060805', '000000', NULL), (4, '20060805', '080001', NULL), (5, '20060805', NULL, NULL),
                    (6, NULL, '000000', '20060805'), (7, NULL, '090000', '20060805')""".formatted(dayType, timeType));
        define("'method':'TIMESTAMP','field':'aedat','timeField':'aezet','fallbackField':'erdat','zone':'UTC'")
                .expect(201);
        Replica replica = reader("'startPointer':'20060804083000'");

        assertThat(syncUntil(replica, "20060805080000")).containsExactly("U2", "U3", "U6");
        assertThat(syncUntil(replica, "20060805235959")).containsExactly("U4", "U6", "U7");
        assertThat(syncUntil(replica, "20060806000001")).containsExactly("U5", "U6");
        assertThat(syncUntil(replica, "20060806000002")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"Asia/Tokyo", "america/los_angeles"})
    void aColumnWithoutAZoneIsInTheServers(String zone) {
        TestDatabase abroad = newDatabase();
        TestDatabase role = abroad.newRole();
        abroad.execute(named("""
                ALTER DATABASE %s SET timezone = '%s';
                CREATE TABLE $t (id int PRIMARY KEY, changed timestamp); GRANT SELECT ON $t TO %s""".formatted(abroad.name(), zone, role.user())));
        Response entity = define(connection(role), "'table':'$t'", "'method':'TIMESTAMP','field':'changed'");
        assertThat(entity.expect(201).text("/delta/zone")).isEqualToIgnoringCase(zone);
        Replica replica = reader("");
        replica.sync();

        abroad.execute(named("INSERT INTO $t VALUES (1, now() AT TIME ZONE '" + zone + "')"));

        assertThat(sync(replica)).containsExactly("U1");
        assertThat(sync(replica)).isEmpty();
    }

    /** Berlin's clocks went from 03:00 back to 02:00 at 01:00 UTC. */
    @ParameterizedTest
    @CsvSource({"NEW_STATUS, U1, U1 U2, ''", "ADDITIVE, '', U2, U1"})
    void losesNothingInTheHourThatRepeats(String type, String first, String second, String third) {
        sql("CREATE TABLE $t (id int PRIMARY KEY, changed timestamp)");
        define("'method':'TIMESTAMP','field':'changed','zone':'Europe/Berlin','type':'" + type + "'")
                .expect(201);
        Replica replica = reader("'startPointer':'2006-10-29T00:10:00Z'");

        sql("INSERT INTO $t VALUES (1, '2006-10-29 02:40')");
        assertThat(String.join(" ", syncUntil(replica, "2006-10-29T00:50:00Z"))).isEqualTo(first);
        sql("INSERT INTO $t VALUES (2, '2006-10-29 02:05')");
        assertThat(String.join(" ", syncUntil(replica, "2006-10-29T01:10:00Z"))).isEqualTo(second);
        assertThat(syncUntil(replica, "2006-10-29T03:00:00Z"))
                .containsAll(third.isEmpty() ? List.of() : List.of(third));
    }

    @Test
    void aFarFutureDoesNotMoveThePointer() {
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, changed timestamptz);
                INSERT INTO $t VALUES (1, 'infinity'), (2, '9999-12-31'), (3, '-infinity'), (4, NULL)""");
        Replica replica = loaded("'method':'TIMESTAMP','field':'changed'");
        assertThat(replica.size()).isEqualTo(4);
        sql("INSERT INTO $t VALUES (5, now()), (6, now() + interval '1 hour')");

        assertThat(syncUntil(replica, "9999-12-31")).containsExactly("U5");
        assertThat(Instant.parse(pointer(replica))).isBefore(Instant.now());
    }

    @Test
    void anInfiniteNumberDoesNotMoveThePointer() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, seq numeric)");
        Replica replica = loaded("'method':'NUMERIC','field':'seq'");
        assertThat(pointer(replica)).isEqualTo("-Infinity");
        sql("INSERT INTO $t VALUES (1, -7.25), (2, 'Infinity')");

        assertThat(sync(replica)).containsExactly("U1");
        assertThat(pointer(replica)).isEqualTo("-7.25");
    }

    @ParameterizedTest
    @CsvSource({"''", "'CREATE INDEX ON $t (kind, id)'"})
    void eachNumberRangeHasItsOwnPointer(String index) {
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, kind char(2));
                INSERT INTO $t VALUES (1001, 'A'), (1002, 'A'), (2002, 'B'), (2003, 'B');""" + index);
        Replica ranged = loaded("'method':'NUMERIC','field':'id','rangeBy':'kind'");
        String table = name;
        sql("INSERT INTO $t VALUES (1004, 'A'), (1005, 'A'), (2004, 'B')");
        assertThat(sync(ranged)).containsExactly("U1004", "U1005", "U2004");
        sql("INSERT INTO $t VALUES (1, 'C'), (2, NULL)");
        assertThat(sync(ranged)).containsExactly("U1", "U2");
        assertThat(pointer(ranged)).isEqualTo(json("{'(null)':'2','A':'1005','B':'2004','C':'1'}"));
        assertThat(sync(reader("late", "'startPointer':{'A':1004,'B':'2004','(null)':2}")))
                .containsExactly("U1", "U1005");

        chooseName();
        define(connection, "'table':'" + table + "'", "'method':'NUMERIC','field':'id'")
                .expect(201);
        assertThat(sync(reader("'startPointer':'2003'"))).containsExactly("U2004");
    }

    @Test
    void followsNumbersPaddedWithZeros() {
        sql("CREATE TABLE $t (id char(10) PRIMARY KEY); INSERT INTO $t VALUES ('0000000099')");
        Replica replica = loaded("'method':'NUMERIC','field':'id'");
        sql("INSERT INTO $t VALUES ('0000000100')");

        assertThat(sync(replica)).containsExactly("U0000000100");
        assertThat(pointer(replica)).isEqualTo("100");
    }

    @Test
    void additiveNeverGoesPastItsPointerAndSkipsRowsWithoutAValue() {
        sql("""
                CREATE TABLE $t (id int, seq int);
                INSERT INTO $t VALUES (1, 1), (2, 2), (3, 3), (4, NULL)""");
        define("'method':'NUMERIC','field':'seq','type':'additive','safetyUpper':1")
                .expect(201);
        Replica replica = reader("");

        assertThat(sync(replica)).containsExactly("U1", "U2");
        assertThat(warnings(lastRun(replica))).anyMatch(warning -> warning.contains("no value in 'seq'"));
        sql("INSERT INTO $t VALUES (5, 5)");
        assertThat(run(replica, "{'type':'FULL'}")).containsExactly("U1", "U2");
        assertThat(sync(replica)).containsExactly("U3");
        assertThat(api.get(replica.path()).text("/repeatPointer")).isEqualTo("2");
    }

    @Test
    void thePointerNeverMovesBackAndARepeatOfTheLoadStopsAtIt() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, seq int); INSERT INTO $t VALUES (1, NULL), (2, 2), (3, 3)");
        Replica replica = loaded("'method':'NUMERIC','field':'seq'");
        sql("DELETE FROM $t WHERE id = 3");
        assertThat(sync(replica)).isEmpty();
        sql("INSERT INTO $t VALUES (4, 4)");
        assertThat(syncUntil(replica, "1")).isEmpty();

        assertThat(pointer(replica)).isEqualTo("3");
        assertThat(run(replica, "{'type':'REPEAT'}")).containsExactly("U1", "U2");
    }

    @ParameterizedTest
    @CsvSource({
        "CALDAY, varchar(10), 20060801, 20060832",
        "CALDAY, varchar(10), 20060801, yesterday",
        "CALDAY, varchar(10), 20060801, 04.08.2006",
        "TIMESTAMP, numeric(15), 20060801000000, 1154691000",
        "NUMERIC, numeric, 20060801, NaN",
        "NUMERIC, varchar(8), 20060801, 7"
    })
    void anUnreadableValueFailsAndThePointerStays(String method, String type, String good, String bad) {
        sql("CREATE TABLE $t (id int PRIMARY KEY, stamp %s); INSERT INTO $t VALUES (1, '%s')".formatted(type, good));
        define("'method':'" + method + "','field':'stamp'").expect(201);
        Replica replica = reader("");
        syncUntil(replica, good);
        String pointer = pointer(replica);
        sql("INSERT INTO $t VALUES (2, '" + bad + "')");

        Response failed = api.post(replica.path() + "/delta").expect(422, "INVALID_VALUE");

        assertThat(failed.detail()).contains("'stamp'").doesNotContain(bad);
        assertThat(pointer(replica)).isEqualTo(pointer);
        sql("UPDATE $t SET stamp = '" + good.replace("0801", "0802") + "' WHERE id = 2");
        assertThat(sync(replica)).contains("U2");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            delimiter = '|',
            value = {"'type':'NEW_STATUS'", "'rangeBy':'kind'"})
    void warnsWhileTheValuesEndBeforeAPointerThatIsNotCompared(String more) {
        sql("CREATE TABLE $t (id serial PRIMARY KEY, kind text); INSERT INTO $t (kind) VALUES ('old'), ('A'), ('A')");
        Replica replica = loaded("'method':'NUMERIC','field':'id'," + more);

        sql("DELETE FROM $t WHERE kind = 'old'");
        assertThat(sync(replica)).isEmpty();
        assertThat(warnings(lastRun(replica))).isEmpty();

        sql("DELETE FROM $t WHERE id = 3");
        assertThat(sync(replica)).isEmpty();
        assertThat(warnings(lastRun(replica))).singleElement().asString().contains("new rows are skipped");
    }

    @Test
    void warnsWhileThePointerIsAheadOfTheClock() {
        sql("CREATE TABLE $t (id int PRIMARY KEY, changed timestamptz)");
        Replica replica = loaded("'method':'TIMESTAMP','field':'changed'");
        replica.sync();
        assertThat(warnings(lastRun(replica))).isEmpty();

        api.put(replica.path() + "/pointer", json("{'pointer':'9000-01-01'}")).expect(200);
        replica.sync();

        assertThat(warnings(lastRun(replica))).singleElement().asString().contains("ahead of the source's clock");
    }

    @Test
    void refusesAPointerThatIsNone() {
        sql("CREATE TABLE $t (id int PRIMARY KEY)");
        Replica replica = loaded("'method':'NUMERIC','field':'id'");

        assertThat(api.put(replica.path() + "/pointer", json("{'pointer':'1e999999999'}"))
                        .expect(400)
                        .detail())
                .contains("no number");
        api.post(replica.path() + "/delta?until=tomorrow").expect(400);
        sql("INSERT INTO $t VALUES (1)");
        assertThat(sync(replica)).containsExactly("U1");
    }

    private void assertSelected(Replica replica, String from, String to) {
        JsonNode selection = lastRun(replica).get("selection");
        assertThat(selection.get("from").asString()).isEqualTo(from);
        assertThat(selection.get("to").asString()).isEqualTo(to);
        assertThat(pointer(replica)).isEqualTo(to);
    }
}
