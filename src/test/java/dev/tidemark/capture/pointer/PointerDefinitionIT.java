package dev.tidemark.capture.pointer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a definition is refused for, and what it is warned of. */
class PointerDefinitionIT extends PointerTestBase {

    @BeforeAll
    void createTables() {
        db.execute("""
                CREATE TABLE doc (id bigint PRIMARY KEY, changed timestamptz NOT NULL, local timestamp NOT NULL,
                    day date, dats char(8) NOT NULL, title text, paid boolean, weight float8, tags int[], ref uuid);
                CREATE INDEX ON doc (changed); CREATE INDEX ON doc (id, local);
                INSERT INTO doc VALUES (1, now(), now(), NULL, '00000000', 'a secret title');
                CREATE VIEW doc_view AS SELECT id, changed, local FROM doc;
                CREATE MATERIALIZED VIEW doc_copy AS SELECT id, changed FROM doc;
                CREATE TABLE cached (id bigint GENERATED ALWAYS AS IDENTITY (CACHE 20) PRIMARY KEY);
                CREATE VIEW cached_view AS TABLE cached;
                CREATE SEQUENCE blocks INCREMENT 50;
                CREATE TABLE pooled (id bigint PRIMARY KEY DEFAULT nextval('blocks'));
                CREATE TABLE plain (id bigserial PRIMARY KEY);
                CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
                CREATE TABLE sharded (id bigint) PARTITION BY RANGE (id);
                CREATE FOREIGN TABLE shard PARTITION OF sharded DEFAULT SERVER files OPTIONS (filename 'PG_VERSION')""");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'method':'NUMERIC'                                                         | delta.field
            'method':'NUMERIC','field':'missing'                                       | 'missing'
            'method':'NUMERIC','field':'changed'                                       | 'changed'
            'method':'NUMERIC','field':'title'                                         | 'title'
            'method':'NUMERIC','field':'weight'                                        | 'weight'
            'method':'NUMERIC','field':'tags'                                          | 'tags'
            'method':'CALDAY','field':'paid'                                           | 'paid'
            'method':'CALDAY','field':'ref'                                            | 'ref'
            'method':'CALDAY','field':'title'                                          | 'title'
            'method':'TIMESTAMP','field':'id'                                          | 'id'
            'method':'TIMESTAMP','field':'day'                                         | timeField
            'method':'TIMESTAMP','field':'changed','timeField':'dats'                  | timeField
            'method':'TIMESTAMP','field':'day','timeField':'paid'                      | 'paid'
            'method':'TIMESTAMP','field':'local','zone':'Mars/Olympus'                 | Mars/Olympus
            'method':'TIMESTAMP','field':'changed','rangeBy':'paid'                    | rangeBy
            'method':'TIMESTAMP','field':'changed','fallbackField':'CHANGED'           | different columns
            'method':'NUMERIC','field':'id','safetyUpper':-1                           | safetyUpper
            'method':'NUMERIC','field':'id','type':'ADDITIVE','safetyLower':1          | safetyLower
            'method':'CALDAY','field':'day','type':'ADDITIVE','fallbackField':'dats'   | fallbackField
            'method':'NUMERIC','field':'id','type':'ADDITIVE','reconcile':true         | reconcile
            'method':'NUMERIC','field':'id','type':'ADDITIVE','deletedWhen':{'field':'paid','op':'IS_NULL'} | deletedWhen""")
    void refusesAndNamesTheCause(String delta, String named) {
        assertThat(define(connection, "'table':'doc'", delta)
                        .expect(422, "INVALID_DEFINITION")
                        .detail())
                .contains(named)
                .doesNotContain("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            doc         | 'method':'TIMESTAMP','field':'changed'               | physical deletes | index
            doc         | 'method':'CALDAY','field':'day'                      | fallbackField    | guard
            doc         | 'method':'CALDAY','field':'dats'                     | fallbackField    | guard
            doc         | 'method':'TIMESTAMP','field':'local'                 | No index         | nullable
            doc         | 'method':'NUMERIC','field':'id','rangeBy':'paid'     | (paid, id)       | nullable
            doc         | 'method':'NUMERIC','field':'id','guard':false        | guard is off     | index
            doc_view    | 'method':'TIMESTAMP','field':'changed'               | physical deletes | index
            doc_copy    | 'method':'TIMESTAMP','field':'changed'               | refreshed        | guard
            cached      | 'method':'NUMERIC','field':'id'                      | CACHE 20         | steps
            cached_view | 'method':'NUMERIC','field':'id'                      | CACHE 20         | index
            sharded     | 'method':'NUMERIC','field':'id'                      | rows of shard    | CACHE
            pooled      | 'method':'NUMERIC','field':'id'                      | steps of 50      | CACHE""")
    void warns(String table, String delta, String present, String absent) {
        assertThat(warningsOf(connection, table, delta)).contains(present).doesNotContain(absent);
    }

    @Test
    void warnsOfAQueryThatNoIndexServes() {
        Response entity = define(
                connection,
                "'query':'SELECT id, greatest(changed, local) AS changed FROM doc','key':['id']",
                "'method':'TIMESTAMP','field':'changed'");

        assertThat(warnings(entity.expect(201).json())).anyMatch(warning -> warning.contains("No index"));
    }

    @Test
    void warnsOfACachedSequenceUnderAQuery() {
        Response entity = define(
                connection,
                "'query':'TABLE cached_view','key':['id']",
                "'method':'NUMERIC','field':'id','reconcile':false");
        assertThat(warnings(entity.expect(201).json())).anyMatch(warning -> warning.contains("CACHE 20"));
    }

    @Test
    void hasNothingToSayOfASoundDefinitionAndFillsInItsDefaults() {
        Response entity = define(connection, "'table':'plain'", "'method':'numeric','field':'ID','type':'ADDITIVE'");

        assertThat(warnings(entity.expect(201).json())).isEmpty();
        assertThat(entity.json().get("delta")).isEqualTo(Response.parse(json("""
                {'method':'NUMERIC','field':'id','type':'ADDITIVE','safetyUpper':0,'safetyLower':0,'guard':true}""")));
    }

    @Test
    void blindSpotsAreComparedAndNotWarnedOf() {
        Response entity = define(connection, "'table':'cached'", "'method':'NUMERIC','field':'id','guard':false");

        assertThat(warnings(entity.expect(201).json())).isEmpty();
        assertThat(entity.text("/delta/reconcile")).isEqualTo("true");
    }

    @Test
    void saysWhichZoneItAssumesWhereItCannotSeeTheServers() {
        TestDatabase role = db.newRole();
        db.execute("GRANT SELECT ON doc TO " + role.user());

        assertThat(warningsOf(connection(role), "doc", "'method':'TIMESTAMP','field':'local'"))
                .contains("set delta.zone");
    }

    @Test
    void theGuardIsOffWhereItCannotSeeTheWriters() {
        db.execute("CREATE FOREIGN TABLE remote (id bigint) SERVER files OPTIONS (filename 'PG_VERSION')");
        assertThat(warningsOf(connection, "remote", "'method':'NUMERIC','field':'id'"))
                .contains("guard is OFF");
        Replica replica = reader("");

        replica.sync();

        assertThat(lastRun(replica).get("guard").asString()).isEqualTo("OFF");
        assertThat(warnings(lastRun(replica))).anyMatch(warning -> warning.contains("another server"));
    }

    private String warningsOf(String connectionName, String table, String delta) {
        Response entity = define(connectionName, "'table':'" + table + "','key':['id']", delta + ",'reconcile':false");
        return String.join("\n", warnings(entity.expect(201).json()));
    }
}
