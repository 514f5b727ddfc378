package dev.tidemark.definition.entity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.mysql.TestMysql;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;

/** In SQL and in definitions, {@code $t} stands for the test's table. JSON is written with single quotes. */
class MasksIT extends ServiceTest {
    private static final String SECRET = "ann@example";
    private static final String TABLE = "CREATE TABLE $t (id int PRIMARY KEY, note text, email text)";
    private static final String ROW = "INSERT INTO $t VALUES (1, 'plain', '" + SECRET + "')";
    private static final String MASKED = "'key':['id'],'mask':{'email':'HASH'},'delta':{'method':'COMPARE'}";
    private static final String RENAME = "ALTER TABLE $t RENAME COLUMN email TO mail; ALTER TABLE $t ADD email text";
    private static final String SWAP =
            "ALTER TABLE $t RENAME COLUMN email TO x; ALTER TABLE $t RENAME COLUMN note TO email;"
                    + " ALTER TABLE $t RENAME COLUMN x TO note";
    private static final String VIEW = "CREATE OR REPLACE VIEW $t_v AS SELECT id, %s AS note, email FROM $t";

    @Autowired
    private MaskTracker tracker;

    @Autowired
    private Entities entities;

    private String name;
    private String entity;
    private String reader;

    @BeforeEach
    void createTable() {
        name = unique("t");
        entity = "/entities/" + name;
        reader = "/subscriptions/" + name + "/reader";
        sql(TABLE + ";" + ROW);
    }

    @ParameterizedTest
    @ValueSource(strings = {"'table':'$t'", "'query':'SELECT * FROM $t'"})
    void aMaskFollowsItsRenamedColumnOnEveryWayOut(String origin) {
        define(origin + "," + MASKED).expect(201);
        String hash = delta().rows().get(0).get("email").asString();

        sql(RENAME);

        assertThat(api.get(entity + "/preview").text("/items/0/mail")).isEqualTo(hash);
        assertThat(api.get(entity).text("/mask/mail")).isEqualTo("HASH");
        assertThat(List.of(
                        delta(), api.get(entity + "/export"), api.post(reader + "2/delta"), full("'columns':['mail']")))
                .allSatisfy(rows ->
                        assertThat(rows.expect(200).body()).contains(hash).doesNotContain(SECRET));
        assertThat(api.put(reader + "3", filterOn("mail")).expect(422).detail()).contains("masked");

        assertThat(define(origin + "," + MASKED).expect(200).text("/warnings/0"))
                .contains("'mail' is masked");
        assertThat(api.get(entity + "/preview").text("/items/0/mail")).isEqualTo(hash);
    }

    @Test
    void swappedNamesUncoverNothingAndEndAFilter() {
        define("'table':'$t'," + MASKED).expect(201);
        api.put(reader + "2", filterOn("note")).expect(201);
        api.put(reader, json("{'columns':['note']}")).expect(201);

        sql(SWAP);

        assertThat(api.post(reader + "2/delta").expect(422).detail()).contains("'note' is masked");
        assertThat(delta().rows().get(0).get("note").asString()).matches("[0-9a-f]{64}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE $t ADD extra text",
                "ALTER TABLE $t ADD loud text GENERATED ALWAYS AS (upper(note)) STORED",
                "ALTER TABLE $t RENAME note TO remark",
                "ALTER TABLE $t DROP email",
                "ALTER TABLE $t ADD e text; UPDATE $t SET e = email; ALTER TABLE $t DROP email; ALTER TABLE $t RENAME e TO email",
                "CREATE TABLE $t_2 AS TABLE $t; DROP TABLE $t; ALTER TABLE $t_2 RENAME TO $t"
            })
    void anInnocentChangeStopsNothing(String change) {
        define("'table':'$t'," + MASKED).expect(201);
        sql(change);
        assertThat(delta().expect(200).body()).contains("plain").doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ALTER TABLE $t ADD mail text; UPDATE $t SET mail = email; ALTER TABLE $t DROP email",
                "ALTER TABLE $t ADD mail text; UPDATE $t SET mail = email; ALTER TABLE $t DROP email, ADD email text",
                "ALTER TABLE $t ADD folded text GENERATED ALWAYS AS (lower(email)) STORED",
                "CREATE TABLE $t_2 AS SELECT id, note, email AS mail, note AS email FROM $t; DROP TABLE $t; ALTER TABLE $t_2 RENAME TO $t",
                "ALTER TABLE $t RENAME id TO x; ALTER TABLE $t RENAME email TO id"
            })
    void aChangeThatCannotBeJudgedGivesNoRow(String change) {
        define("'table':'$t'," + MASKED).expect(201);
        sql(change);
        assertNoRows();
    }

    @ParameterizedTest
    @ValueSource(strings = {"'table':'$t'", "'query':'SELECT * FROM $t'"})
    void aColumnThatComesToBeGeneratedFromAMaskedOneWaitsForAnAdmin(String origin) {
        sql("ALTER TABLE $t ADD part text GENERATED ALWAYS AS (lower(note)) STORED");
        define(origin + "," + MASKED).expect(201);

        sql("ALTER TABLE $t ALTER part SET EXPRESSION AS (split_part(email, '@', 2))");
        assertNoRows();

        assertThat(define(origin + "," + MASKED).expect(200).body()).contains("[part] unmasked");
        sql("ALTER TABLE $t RENAME part TO domain; ALTER TABLE $t RENAME email TO mail");
        assertThat(delta().expect(200).body()).contains("example").doesNotContain(SECRET);
    }

    @Test
    void aViewGoesOnThroughRenamesButNotThroughANewQuery() {
        sql(VIEW.formatted("note"));
        define("'table':'$t_v'," + MASKED).expect(201);

        sql(RENAME + "; ALTER VIEW $t_v RENAME email TO contact");
        assertThat(delta().expect(200).body()).contains("plain", "contact").doesNotContain(SECRET);

        sql("CREATE OR REPLACE VIEW $t_v AS SELECT id, mail AS note, mail AS contact FROM $t");
        assertNoRows();
        assertThat(define("'table':'$t_v'," + MASKED.replace("'email'", "'note':'NULL','contact'"))
                        .status())
                .isEqualTo(200);
        assertThat(delta().expect(200).body()).doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"'query':'SELECT id, lower(note) AS n, lower(email) AS email FROM $t'", "'function':'$t_f'"})
    void computedColumnsStopWhenTheirInputsAreSwapped(String origin) {
        sql(
                "CREATE FUNCTION $t_f() RETURNS TABLE (id int, n text, email text) LANGUAGE sql AS 'SELECT id, note, email FROM $t'");
        define(origin + "," + MASKED).expect(201);
        sql("ALTER TABLE $t ADD extra text");
        assertThat(delta().expect(200).body()).contains("plain");

        sql(SWAP);
        assertNoRows();
    }

    @Test
    void aChangeBetweenTheCheckAndTheSnapshotEndsTheRead() {
        sql(VIEW.formatted("note"));
        define("'table':'$t_v'," + MASKED).expect(201);
        MaskedEntity checked = tracker.current(name);
        CapturedEntity captured = entities.captured(checked.entity());
        CapturedSubscription subscription = new CapturedSubscription(1, "n", "n", captured, List.of(), List.of())
                .withMasks(Map.of(), checked.lineage());

        sql(VIEW.formatted("email"));

        try (Snapshot snapshot = captured.source().snapshot(captured.origin(), new Cancellation())) {
            assertThatThrownBy(() -> subscription.columnsOf(snapshot))
                    .hasMessageContaining("changed as the read began");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'method':'TRIGGER','tables':[{'table':'$t','key':{'id':'id'}}]",
                "'method':'NUMERIC','field':'id','guard':false"
            })
    void deltasOfAViewAreMaskedAfterARename(String delta) {
        sql(VIEW.formatted("note"));
        define("'table':'$t_v','key':['id'],'mask':{'email':'NULL'},'delta':{" + delta + "}")
                .expect(201);
        delta().expect(200);

        sql("INSERT INTO $t VALUES (2, 'second', '" + SECRET + "')");
        assertThat(delta().expect(200).body()).contains("second").doesNotContain(SECRET);
        sql("ALTER VIEW $t_v RENAME email TO mail; INSERT INTO $t VALUES (3, 'third', '" + SECRET + "')");
        assertThat(delta().expect(200).body()).contains("third", "mail").doesNotContain(SECRET);
    }

    @Test
    void anEntityOfTheReleaseIsJudgedByItsStoredColumns() {
        define("'table':'$t'," + MASKED).expect(201);
        String forget = "UPDATE entity SET mask_binding_json = NULL WHERE name = '" + name + "'";
        STATE.execute(forget);
        sql("ALTER TABLE $t ADD extra text");
        assertThat(delta().expect(200).body()).contains("extra").doesNotContain(SECRET);

        STATE.execute(forget);
        sql(RENAME);
        assertNoRows();
    }

    @Test
    void mysqlGivesNoRowUntilTheEntityIsDefinedAgain() {
        TestMysql mysql = TestMysql.create();
        String through = connection(mysql.settings());
        mysql.execute(named(TABLE + ";" + ROW + ";" + VIEW.formatted("note")).split(";"));
        define(through, "'table':'$t_v'," + MASKED).expect(201);
        mysql.execute(named(SWAP).split(";"));
        assertNoRows();
        mysql.execute(named(SWAP).split(";"));
        assertThat(delta().expect(200).body()).contains("plain");
        mysql.execute(named(VIEW.formatted("email")));
        assertNoRows();
        api.delete(reader + "?force=true").expect(200);

        define(through, "'table':'$t'," + MASKED).expect(200);
        mysql.execute(named("ALTER TABLE $t ADD extra text"));
        assertThat(api.get(entity + "/export?columns=id,note").expect(200).body())
                .contains("plain");
        mysql.execute(named(RENAME).split(";"));
        assertNoRows();
        define(through, "'table':'$t'," + MASKED.replace("email", "mail")).expect(200);
        assertThat(delta().expect(200).body()).contains("plain").doesNotContain(SECRET);
    }

    @Test
    void aNewMaskDeletesStoredRunsAndReloadsEveryReader() {
        define("'table':'$t','delta':{'method':'COMPARE'}").expect(201);
        assertThat(delta().body()).contains(SECRET);
        sql("UPDATE $t SET note = 'changed'");
        api.post(reader + "/runs").expect(201);
        api.put(reader + "2", filterOn("email")).expect(201);

        define("'table':'$t'," + MASKED).expect(200);

        for (String stored : List.of("/runs/1/rows", "/runs/2/rows", "/runs/2/packages/1")) {
            api.get(reader + stored).expect(410, "EXPIRED");
        }
        api.get(reader + "/recovery").expect(204);
        api.post(reader + "/rewind", "{\"toRun\":2}").expect(410);
        api.post(reader + "/delta?after=2:1:0").expect(410);
        assertThat(STATE.number(
                        "SELECT count(*) FROM spill_frame f JOIN run r ON r.id = f.run_id WHERE entity = ?", name))
                .isZero();
        Response next = delta();
        assertThat(next.header("Tidemark-Replace")).isEqualTo("true");
        assertThat(next.body()).contains("changed").doesNotContain(SECRET);
        assertThat(api.post(reader + "2/delta").expect(422).detail()).contains("'email' is masked");
    }

    @Test
    void aNewMaskDeletesRunsThatHoldItsColumnUnderAnotherName() {
        define("'table':'$t','delta':{'method':'COMPARE'}").expect(201);
        assertThat(delta().body()).contains(SECRET);
        sql(RENAME);

        define("'table':'$t'," + MASKED.replace("email", "mail")).expect(200);

        api.get(reader + "/runs/1/rows").expect(410, "EXPIRED");
    }

    @Test
    void aNewMaskEndsARunThatIsHalfStored() {
        sql("INSERT INTO $t VALUES (2, 'q', 'b'), (3, 'r', 'c'), (4, NULL, 'd')");
        String definition = "'table':'$t','key':['note'],'delta':{'method':'NONE'}";

        define(definition).expect(201);
        api.put(reader, "{\"packageRows\":1}").expect(201);
        api.post(reader + "/runs").expect(422, "INVALID_KEY");
        assertThat(api.get(reader + "/runs/1").json().get("packages").asInt()).isPositive();
        sql("DELETE FROM $t WHERE id = 4");

        define(definition + ",'mask':{'email':'NULL'}").expect(200);

        api.post(reader + "/delta?after=1:1:0").expect(409, "RUN_CANCELLED");
        assertThat(delta().rows()).hasSize(3).allMatch(row -> row.get("email").isNull());
    }

    @Test
    void aReaderThatCannotBeLoadedStopsOnlyIfItLostChanges() {
        String additive = "'table':'$t','delta':{'method':'NUMERIC','field':'id','type':'ADDITIVE','guard':false}";
        define(additive).expect(201);
        delta().expect(200);
        api.post(reader + "2/delta").expect(200);

        define(additive + ",'mask':{'email':'NULL'}").expect(200);

        sql("INSERT INTO $t VALUES (2, 'later', '" + SECRET + "')");
        assertThat(delta().lines()).containsExactly(json("{'_op':'U','id':2,'note':'later','email':null}"));
        assertThat(api.post(reader + "2/delta").expect(409, "NEEDS_REINIT").detail())
                .contains("unconfirmed runs 1 to 1");
    }

    private void assertNoRows() {
        assertThat(List.of(api.get(entity + "/preview"), api.get(entity + "/export"), delta()))
                .allSatisfy(answer -> assertThat(
                                answer.expect(422, "INVALID_DEFINITION").detail())
                        .contains("defined the entity again"));
    }

    private Response delta() {
        return api.post(reader + "/delta?ack=auto");
    }

    private Response full(String fields) {
        Response run = api.post(reader + "/runs", json("{'type':'FULL'," + fields + "}"))
                .expect(201);
        return api.get(reader + "/runs/" + run.text("/number") + "/rows");
    }

    private Response define(String fields) {
        return define(connection, fields);
    }

    private Response define(String through, String fields) {
        return api.put(entity, json("{'connection':'" + through + "'," + named(fields) + "}"));
    }

    private void sql(String statements) {
        db.execute(named(statements));
    }

    private String named(String text) {
        return text.replace("$t", name);
    }

    private static String filterOn(String column) {
        return json("{'filters':[{'field':'" + column + "','op':'LIKE','value':'a%'}]}");
    }

    private static String json(String singleQuoted) {
        return singleQuoted.replace('\'', '"');
    }
}
