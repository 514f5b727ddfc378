package dev.tidemark.capture.trigger.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Views and queries, followed through the tables under them. */
class JoinsIT extends TriggerTestBase {

    static final String SHOP = """
            CREATE TABLE $.countries (code text PRIMARY KEY, name text);
            CREATE TABLE $.customers (id int PRIMARY KEY, country text, name text);
            CREATE TABLE $.orders (no int PRIMARY KEY, customer int, amount int);
            CREATE TABLE $.lines (line int PRIMARY KEY, order_no bigint);
            CREATE VIEW $.overview AS
              SELECT o.no AS id, o.amount, c.name AS customer, n.name AS country,
                     (SELECT count(*) FROM $.lines WHERE order_no = o.no) AS lines
              FROM $.orders o JOIN $.customers c ON c.id = o.customer LEFT JOIN $.countries n ON n.code = c.country
              WHERE o.amount > 0;
            INSERT INTO $.countries VALUES ('1', 'Peru'), ('2', 'Chad');
            INSERT INTO $.customers VALUES (1, '1', 'first'), (2, '2', 'second');
            INSERT INTO $.orders VALUES (1, 1, 10), (2, 1, 20), (3, 2, 30)""";

    static final String ON_VIEW = """
            "table":"$.overview","key":["id"],"delta":{"method":"TRIGGER","reconcile":false,"tables":[
              {"table":"$.ORDERS","key":{"ID":"No"}},
              {"table":"$.lines","key":{"id":"order_no"}},
              {"table":"$.customers","via":"$.orders","join":{"customer":"id"}},
              {"table":"$.countries","via":"$.customers","join":{"country":"code"}}]}""";

    @Test
    void aChangeInAnyTableDeliversTheRowsThatItTouches() {
        sql(SHOP);
        define(ON_VIEW);
        Replica replica = loaded("reader");

        sql("UPDATE $.countries SET name = 'Perú' WHERE code = '1'");
        assertThat(sync(replica)).containsExactly("U1", "U2");

        sql("INSERT INTO $.lines VALUES (1, 3), (2, NULL)");
        assertThat(sync(replica)).containsExactly("U3");

        sql("UPDATE $.orders SET amount = 0 WHERE no = 3; DELETE FROM $.customers WHERE id = 1");
        assertThat(sync(replica)).containsExactly("D1", "D2", "D3");

        sql("UPDATE $.customers SET id = 1 WHERE id = 2");
        assertCopy(replica, "$.overview");
        assertThat(replica.size()).isEqualTo(2);
    }

    @Test
    void aQueryMayJoinATableToItself() {
        sql(
                "CREATE TABLE $.t (id int PRIMARY KEY, boss int, v text); INSERT INTO $.t VALUES (1, NULL, 'a'), (2, 1, 'b'), (3, 2, 'c')");
        String query = "SELECT e.id::text, b.v AS boss FROM $.t e LEFT JOIN $.t b ON b.id = e.boss";
        define("""
                "query":"%s","key":["id"],"delta":{"method":"TRIGGER","reconcile":false,"tables":[
                  {"table":"$.t","key":{"id":"id"}},{"table":"$.t","via":"$.t","join":{"boss":"id"}}]}""".formatted(query));
        Replica replica = loaded("reader");

        sql("UPDATE $.t SET v = 'x' WHERE id = 1");

        assertThat(sync(replica)).containsExactly("U1", "U2");
        assertCopy(replica, "(" + query + ") q");
    }

    @Test
    void healsWhenAViewAtAnyDepthIsRedefined() {
        sql(TABLE + "; CREATE VIEW $.inner AS SELECT * FROM $.t; CREATE VIEW $.outer AS SELECT * FROM $.inner");
        define("""
                "table":"$.outer","key":["id"],"delta":{"method":"TRIGGER","reconcile":false,"tables":[{"table":"$.t","key":{"id":"id"}}]}""");
        Replica replica = loaded("reader");

        sql("CREATE OR REPLACE VIEW $.inner AS SELECT * FROM $.t");
        assertThat(sync(replica)).isEmpty();

        sql("CREATE OR REPLACE VIEW $.inner AS SELECT * FROM $.t WHERE id > 1");
        assertHeals(replica, "redefined", "$.outer");
    }

    @Test
    void theComparisonFindsWhatTheListedTablesMiss() {
        sql(SHOP);
        Response defined = define("""
                "table":"$.overview","key":["id"],"delta":{"method":"TRIGGER","tables":[
                  {"table":"$.orders","key":{"id":"no"}},{"table":"$.lines","key":{"id":"line"}}]}""");
        assertThat(defined.json().get("warnings")).isEmpty();
        Replica replica = loaded("reader");

        sql("UPDATE $.countries SET name = 'Perú' WHERE code = '1'; INSERT INTO $.lines VALUES (77, 3)");

        assertCopy(replica, "$.overview");
    }

    @Test
    void theComparisonFindsWhatAFunctionChanges() {
        String rate = "CREATE OR REPLACE FUNCTION $.rate() RETURNS int LANGUAGE sql AS 'SELECT %d';";
        sql(rate.formatted(1) + TABLE + "; CREATE VIEW $.priced AS SELECT id, id * $.rate() AS price FROM $.t");
        define("""
                "table":"$.priced","key":["id"],"delta":{"method":"TRIGGER"}""");
        Replica replica = loaded("reader");

        sql(rate.formatted(2));

        assertCopy(replica, "$.priced");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"table\":\"$.overview\"", "\"query\":\"SELECT * FROM $.overview WHERE amount < 99\""})
    void withoutAListTheForeignKeysTellHowTheTablesAreJoined(String origin) {
        sql(SHOP + """
                ; ALTER TABLE $.customers ADD FOREIGN KEY (country) REFERENCES $.countries;
                ALTER TABLE $.orders ADD FOREIGN KEY (customer) REFERENCES $.customers;
                ALTER TABLE $.lines ADD FOREIGN KEY (order_no) REFERENCES $.orders""");
        define(origin + ",\"key\":[\"id\"],\"delta\":{\"method\":\"TRIGGER\",\"reconcile\":false}");
        Replica replica = loaded("reader");

        sql("UPDATE $.countries SET name = 'Perú' WHERE code = '1'");
        assertThat(sync(replica)).containsExactly("U1", "U2");
        sql("INSERT INTO $.lines VALUES (1, 3); DELETE FROM $.orders WHERE no = 1");
        assertThat(sync(replica)).containsExactly("D1", "U3");
    }

    @Test
    void aKeyThatSpansTwoTablesIsFoundInTheTableThatJoinsThem() {
        sql("""
                CREATE TABLE $.lists (id int PRIMARY KEY, name text); INSERT INTO $.lists VALUES (1, 'a'), (2, 'b');
                CREATE TABLE $.entries (list int REFERENCES $.lists, no int, PRIMARY KEY (list, no));
                INSERT INTO $.entries VALUES (1, 1), (1, 2), (2, 1);
                CREATE VIEW $.v AS SELECT l.id, e.no, l.name FROM $.lists l JOIN $.entries e ON e.list = l.id""");
        define("""
                "table":"$.v","key":["id","no"],"delta":{"method":"TRIGGER","reconcile":false}""");
        Replica replica = loaded("reader", "id", "no");

        sql("UPDATE $.lists SET name = 'x' WHERE id = 1; DELETE FROM $.entries WHERE list = 2");

        assertThat(sync(replica)).containsExactly("U1", "U1", "D2");
    }

    @Test
    void aComputedKeyNeedsTheList() {
        sql(TABLE);

        Response refused = put(name, connection, """
                "query":"SELECT id + 1 AS next FROM $.t","key":["next"],"delta":{"method":"TRIGGER"}""");

        assertThat(refused.expect(422, "INVALID_DEFINITION").detail()).contains("Give delta.tables");
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            orders   | {"table":"$.orders","key":{"amount":"amount"}}                        | for a view or a query
            frozen   | {"table":"$.orders","key":{"amount":"amount"}}                        | materialized view
            overview | {"key":{"amount":"amount"}}                                           | needs "table"
            overview | {"table":"$.orders"}                                                  | either "key"
            overview | {"table":"$.orders","key":{}}                                         | must give all of [amount]
            overview | {"table":"$.orders","key":{"amount":"nope"}}                          | 'nope'
            overview | {"table":"$.overview","key":{"amount":"amount"}}                      | No trigger can follow
            overview | {"table":"$.customers","via":"$.orders","join":{"customer":"id"}}     | does not lead
            overview | {"table":"$.orders","key":{"amount":"amount"}},{"table":"$.countries","via":"$.orders","join":{"no":"code"}} | integer = text
            """)
    void refusesADefinitionThatCannotWork(String relation, String tables, String cause) {
        sql(SHOP + "; CREATE MATERIALIZED VIEW $.frozen AS TABLE $.orders");

        Response refused = put(name, connection, """
                "table":"$.%s","key":["amount"],"delta":{"method":"TRIGGER","tables":[%s]}""".formatted(relation, tables));

        assertThat(refused.expect(422, "INVALID_DEFINITION").detail()).contains(cause);
    }
}
