package dev.tidemark.source.standard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.rows.RowCursor;
import dev.tidemark.source.Cancellation;
import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Selection;
import dev.tidemark.source.Snapshot;
import dev.tidemark.source.Source;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import dev.tidemark.support.ServiceTest;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Awkward values, names and failures on each engine. Names are in capitals, as most of the engines make them. */
@Tag("slow")
class StandardValuesIT extends ServiceTest {
    private final Map<Engine, TestJdbc> databases = new HashMap<>();
    private TestJdbc database;
    private String name;
    private String connected;

    @ParameterizedTest
    @EnumSource
    void eachValueIsDeliveredWholeAndFindsItsRow(Engine engine) throws SQLException {
        String bytes = engine == Engine.DERBY
                ? "varchar(9) FOR BIT DATA"
                : engine == Engine.FIREBIRD ? "varchar(9) CHARACTER SET OCTETS" : "blob";
        use(
                engine,
                "CREATE TABLE $t (ID bigint PRIMARY KEY, B boolean, N decimal(12,2), F double precision, D date,"
                        + " S timestamp, V varchar(30), X " + (engine == Engine.H2 ? "varbinary(9)" : bytes) + ")",
                // The timestamp falls into the hour that the tests' zone skips.
                "INSERT INTO $t VALUES (9007199254740995, true, -84.25, 0.5e0, '1500-03-01', '2023-09-24 03:00:00.125',"
                        + " 'it''s \\ {fn} ? 東京', X'00FF10')",
                "INSERT INTO $t VALUES (2, false, 1, 1, '2006-08-04', '2006-08-04 11:30:00', 'b', X'01')",
                "INSERT INTO $t (ID) VALUES (3)");
        if (engine == Engine.DERBY) {
            // Derby reads a constant in the JVM's zone, and would move it out of that hour.
            try (Connection writer = database.connect();
                    PreparedStatement update = writer.prepareStatement("UPDATE " + name + " SET S = ? WHERE ID > 3")) {
                update.setTimestamp(
                        1,
                        Timestamp.from(Instant.parse("2023-09-24T03:00:00.125Z")),
                        Calendar.getInstance(TimeZone.getTimeZone("UTC")));
                update.execute();
            }
        }
        define("'table':'" + name.toLowerCase(Locale.ROOT) + "'").expect(201);

        List<JsonNode> rows = load("{}");

        assertThat(rows.get(1).valueStream().filter(JsonNode::isNull)).hasSize(7);
        JsonNode row = rows.get(2);
        assertThat(row.toString()).isEqualTo("""
                {"_op":"U","ID":9007199254740995,"B":true,"N":-84.25,"F":0.5,"D":"1500-03-01",\
                "S":"2023-09-24T03:00:00.125","V":"it's \\\\ {fn} ? 東京","X":"AP8Q"}""");
        for (String column : List.of("ID", "B", "N", "F", "D", "S", "V", "X")) {
            assertThat(load("{\"filters\":[{\"field\":\"" + column + "\",\"op\":\"EQ\",\"value\":" + row.get(column)
                            + "}]}"))
                    .as(column)
                    .containsExactly(row);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReadGoesOnBehindACompositeKeyOfAnOddlyNamedTable(Engine engine) {
        String table = "\"/BIC/a.b\"";
        use(
                engine,
                "CREATE TABLE " + table
                        + " (\"k k\" varchar(5) NOT NULL, S timestamp NOT NULL, PRIMARY KEY (\"k k\", S))");
        for (String key : List.of("'é', '2006-01-01", "'a', '2006-01-02", "'a', '2006-01-01", "'b', '2005-01-01")) {
            database.execute("INSERT INTO " + table + " VALUES (" + key + " 10:00:00.001')");
        }
        Relation relation = sources.get(connected).describe(new Origin.Table(table));
        assertThat(relation.primaryKey()).containsExactly("k k", "S");
        assertThat(sources.get(connected).tables()).contains(relation);

        List<List<String>> all = keysAfter(relation.origin(), relation.primaryKey(), List.of());

        assertThat(all).hasSize(4);
        for (int i = 0; i < all.size(); i++) {
            assertThat(keysAfter(relation.origin(), relation.primaryKey(), all.get(i)))
                    .isEqualTo(all.subList(i + 1, 4));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aQueryIsReadAndAWrongOneIsExplained(Engine engine) {
        String text = engine == Engine.FIREBIRD ? "blob sub_type text" : "clob";
        use(
                engine,
                "CREATE TABLE $t (ID int PRIMARY KEY, C " + text + ")",
                "INSERT INTO $t VALUES (1, 'long')",
                "INSERT INTO $t VALUES (2, NULL)");
        assertThat(define("'query':'SELECT MISSPELT FROM $t','key':['ID']")
                        .expect(422)
                        .detail())
                .contains("MISSPELT");
        assertThat(define("'query':'SELECT 1 FROM $t; DELETE FROM $t','key':['ID']")
                        .expect(422)
                        .detail())
                .contains("second statement");
        define("'query':'SELECT ID, C FROM $t /* ) */ WHERE ID > 0; -- all','key':['ID']")
                .expect(201);

        assertThat(load("{}").toString()).isEqualTo("""
                [{"_op":"U","ID":1,"C":"long"}, {"_op":"U","ID":2,"C":null}]""");
        assertThat(Duration.between(Instant.now(), sources.get(connected).clock())
                        .abs())
                .isLessThan(Duration.ofMinutes(5));
    }

    @Test
    void anUnknownTypeComesAsTextOrIsRefusedByName() {
        use(
                Engine.H2,
                "CREATE TABLE $t (ID int PRIMARY KEY, I interval day, U uuid, Z timestamp(9) with time zone, F decfloat, A int array)",
                "INSERT INTO $t VALUES (1, INTERVAL '3' DAY, '123e4567-e89b-12d3-a456-426614174000',"
                        + " '2006-08-04 11:30:00.123456789+09', 'NaN', ARRAY[1])");
        define("'table':'$t'").expect(201);

        assertThat(api.post("/subscriptions/" + name + "/all/delta").detail()).contains("'A'", "integer array");
        assertThat(load("{\"columns\":[\"I\",\"U\",\"Z\",\"F\"]}").get(0).toString())
                .isEqualTo("""
                {"_op":"U","ID":1,"I":"INTERVAL '3' DAY","U":"123e4567-e89b-12d3-a456-426614174000",\
                "Z":"2006-08-04T02:30:00.123456789Z","F":"NaN"}""");
    }

    @Test
    void aLargeObjectAboveTheLimitIsRefusedByName() {
        use(Engine.H2, "CREATE TABLE $t (ID int PRIMARY KEY, C clob)", "INSERT INTO $t VALUES (1, SPACE(34000000))");
        define("'table':'$t'").expect(201);

        assertThat(api.post("/subscriptions/" + name + "/all/delta").expect(413).detail())
                .contains("max-row-size", "'C'");
        database.execute("DROP TABLE " + name);
    }

    @Test
    void aReadDoesNotGoOnBetweenKeysThatTheSourceCallsEqual() {
        use(Engine.SQLITE, "CREATE TABLE $t (K text COLLATE NOCASE)", "INSERT INTO $t VALUES ('a'), ('A'), ('b')");

        assertThatThrownBy(() -> keysAfter(new Origin.Table(name), List.of("K"), List.of("a")))
                .hasMessageContaining("cannot tell");
    }

    @Test
    void sqliteGivesUntypedColumnsAsTextAndRefusesAValueOfAnotherType() {
        use(
                Engine.SQLITE,
                "CREATE TABLE $t (ID integer PRIMARY KEY, U, S datetime, N int)",
                "INSERT INTO $t VALUES (1, 10, '2006-08-04T11:30:00+09:00', 1), (2, 'x', '2006-08-04 03:00', 'hidden')");
        define("'table':'$t'").expect(201);

        assertThat(api.post("/subscriptions/" + name + "/all/delta").detail())
                .contains("'N'")
                .doesNotContain("hidden");
        assertThat(load("""
                {"columns":["U","S"],"filters":[{"field":"U","op":"IN","value":["10","x"]},
                 {"field":"S","op":"LT","value":"2006-08-04T03:00:00"}]}""").toString()).isEqualTo("""
                [{"_op":"U","ID":1,"U":"10","S":"2006-08-04T02:30:00"}]""");
    }

    @Test
    void aSourceThatCannotBeOpenedSaysWhy(@TempDir Path folder) {
        use(Engine.H2, "CREATE TABLE $t (ID int)");
        Source wrongLogin = sources.get(connection(ConnectionSettings.jdbc(database.url(), "sa", "wrong")));
        Source noFile =
                sources.get(connection(ConnectionSettings.jdbc("jdbc:sqlite:" + folder.resolve("typo"), null, null)));

        assertThatThrownBy(wrongLogin::ping).hasMessageContaining("refused the login");
        assertThatThrownBy(noFile::ping).hasMessageContaining(".url");
        assertThat(folder).isEmptyDirectory();
        assertThatThrownBy(() -> connection(ConnectionSettings.jdbc("jdbc:oracle:thin:@//127.0.0.1:1/x", null, null)))
                .hasMessageContainingAll("jdbc:oracle:", "tidemark.drivers");
    }

    private void use(Engine engine, String... statements) {
        database = databases.computeIfAbsent(engine, Engine::create);
        connected = connection(database.settings());
        name = unique("t").toUpperCase(Locale.ROOT);
        database.execute(
                Stream.of(statements).map(sql -> sql.replace("$t", name)).toArray(String[]::new));
    }

    private Response define(String fields) {
        return api.put(
                "/entities/" + name,
                ("{'connection':'" + connected + "','delta':{'method':'NONE'}," + fields + "}")
                        .replace("$t", name)
                        .replace('\'', '"'));
    }

    private List<JsonNode> load(String subscription) {
        Replica replica = new Replica(api, name, unique("reader"), "ID");
        api.put(replica.path(), subscription).expect(201);
        return replica.sync();
    }

    private List<List<String>> keysAfter(Origin origin, List<String> key, List<String> after) {
        List<List<String>> keys = new ArrayList<>();
        try (Snapshot snapshot = sources.get(connected).snapshot(origin, new Cancellation());
                RowCursor rows = snapshot.read(Selection.of(key, List.of()).inKeyOrder(key, after))) {
            while (rows.next()) {
                keys.add(IntStream.range(0, key.size()).mapToObj(rows::text).toList());
            }
        }
        return keys;
    }
}
