package dev.tidemark.capture.pointer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Views, queries, functions and tombstones, and what a delta costs the source. */
class PointerOriginsIT extends PointerTestBase {
    private static final String GONE = ",'deletedWhen':{'field':'gone','op':'EQ','value':true}";

    @Test
    void aFlaggedRowIsADelete() {
        sql("""
                CREATE TABLE $t (id int PRIMARY KEY, region text, gone boolean, seq int);
                INSERT INTO $t VALUES (1, 'north', false, 1), (2, 'north', NULL, 1), (3, 'south', false, 1)""");
        define("'method':'NUMERIC','field':'seq'" + GONE).expect(201);
        Replica replica = reader("'columns':['region'],'filters':[{'field':'region','op':'EQ','value':'north'}]");
        assertThat(sync(replica)).containsExactly("U1", "U2");

        sql("UPDATE $t SET gone = true, seq = 2 WHERE id IN (1, 3)");

        assertThat(replica.sync()).containsExactly(Response.parse(json("{'_op':'D','id':1}")));
    }

    @Test
    void ofARowAndItsTombstonesTheNewestWins() {
        sql("""
                CREATE TABLE $t (id int, region text, seq int); CREATE TABLE $t_gone (id int, seq int);
                INSERT INTO $t SELECT id, 'north', 1 FROM generate_series(1, 5) id""");
        String query = "SELECT *, false AS gone FROM $t UNION ALL SELECT id, NULL, seq, true FROM $t_gone";
        define(connection, "'query':'" + query + "','key':['id']", "'method':'NUMERIC','field':'seq'" + GONE)
                .expect(201);
        Replica replica = reader("'filters':[{'field':'region','op':'EQ','value':'north'}]");
        replica.sync();

        sql("""
                DELETE FROM $t WHERE id = 1; INSERT INTO $t_gone VALUES (1, 2), (1, 3);
                UPDATE $t SET seq = 3 WHERE id = 2; INSERT INTO $t_gone VALUES (2, 2);
                UPDATE $t SET seq = 2 WHERE id = 3; INSERT INTO $t_gone VALUES (3, 3);
                UPDATE $t SET seq = 2 WHERE id = 4; INSERT INTO $t_gone VALUES (4, 2)""");

        assertThat(sync(replica)).containsExactly("D1", "U2", "D3", "U4");
        assertThat(sync(reader("late", ""))).containsExactly("D1", "U2", "D3", "U4", "U5");

        sql("INSERT INTO $t VALUES (6, 'north', 4), (6, 'north', 6); INSERT INTO $t_gone VALUES (6, 7)");
        api.post(replica.path() + "/delta").expect(422, "INVALID_KEY");
        assertThat(pointer(replica)).isEqualTo("3");
    }

    @Test
    void aFunctionReceivesTheFiltersWithTheRangeAppended() {
        sql("""
                CREATE TABLE $t_rows AS SELECT generate_series(1, 3) AS id;
                CREATE FUNCTION $t (filters jsonb) RETURNS TABLE (id int, received jsonb) LANGUAGE sql STABLE AS
                    'SELECT id, filters FROM $t_rows'""");
        define(connection, "'function':'$t','key':['id']", "'method':'NUMERIC','field':'id'")
                .expect(201);
        Replica replica = reader("'filters':[{'field':'id','op':'NE','value':4}]");
        assertThat(sync(replica)).containsExactly("U1", "U2", "U3");
        sql("INSERT INTO $t_rows VALUES (4), (5)");

        List<JsonNode> rows = replica.sync();

        assertThat(rows).hasSize(1);
        assertThat(Response.parse(rows.get(0).get("received").asString())).isEqualTo(Response.parse(json("""
                [{'field':'id','op':'NE','value':4},
                 {'field':'id','op':'GT','value':3},{'field':'id','op':'LE','value':5}]""")));
    }

    /** Counts the rows that the server touches, since a time would depend on the machine. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            $t      | 'method':'TIMESTAMP','field':'changed'
            $t      | 'method':'TIMESTAMP','field':'never','fallbackField':'changed'
            $t      | 'method':'NUMERIC','field':'seq','rangeBy':'kind','type':'ADDITIVE'
            $t_view | 'method':'NUMERIC','field':'seq'""")
    void aDeltaDoesNotReadTheWholeTable(String origin, String delta) {
        TestDatabase own = newDatabase();
        own.execute(named("""
                CREATE TABLE $t AS SELECT id, id AS seq, id / 20000 AS kind, NULL::timestamptz AS never,
                    timestamptz '2006-01-01' + id * interval '1s' AS changed FROM generate_series(1, 50000) id;
                ALTER TABLE $t ADD PRIMARY KEY (id), SET (autovacuum_enabled = off);
                CREATE INDEX ON $t (seq); CREATE INDEX ON $t (kind, seq); CREATE INDEX ON $t (changed);
                CREATE INDEX ON $t (never); CREATE VIEW $t_view AS TABLE $t; ANALYZE $t"""));
        Response entity =
                define(connection(own), "'table':'" + origin + "','key':['id']", delta + ",'reconcile':false");
        assertThat(warnings(entity.expect(201).json())).noneMatch(warning -> warning.contains("index"));
        Replica replica = reader("'initMode':'WITHOUT_DATA'");
        replica.sync();
        own.execute(named("INSERT INTO $t SELECT id, id, 2, NULL, now() FROM generate_series(50001, 51000) id"));
        long before = rowsTouched(own);

        assertThat(replica.sync()).hasSize(1000);

        assertThat(rowsTouched(own) - before).isBetween(1000L, 3000L);
    }

    /** A session reports its counts when it ends. */
    private long rowsTouched(TestDatabase database) {
        database.terminateConnections();
        return database.number(
                "SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes) FROM pg_stat_user_tables");
    }
}
