package dev.tidemark.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.source.ConnectionSettings;
import dev.tidemark.source.SourceLimits;
import dev.tidemark.support.Programs;
import dev.tidemark.support.Replica;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mariadb.jdbc.Configuration;
import org.springframework.util.unit.DataSize;

/** What only MariaDB has, or what needs a server of the test's own. */
class MariadbIT extends MysqlTestBase {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final SourceLimits LIMITS = new SourceLimits(PATIENCE, PATIENCE, PATIENCE, DataSize.ofMegabytes(1));

    @ParameterizedTest
    @ValueSource(
            strings = {"", ", s timestamp(6) AS ROW START, e timestamp(6) AS ROW END, PERIOD FOR SYSTEM_TIME (s, e)"})
    void aRowThatIsDeletedFromAVersionedTableGoes(String period) {
        sql(
                "CREATE TABLE $t (id int PRIMARY KEY, v text" + period + ") WITH SYSTEM VERSIONING",
                "INSERT INTO $t (id, v) VALUES (1, 'a'), (2, 'b')");
        Replica replica = follow(TRIGGER);

        sql("DELETE FROM $t WHERE id = 1", "UPDATE $t SET v = 'c'");

        assertThat(sync(replica)).containsExactly("D1", "U2");
        assertThat(api.get("/entities/" + name).json().get("key")).hasToString("[\"id\"]");
    }

    @Test
    void tlsIsUsedWhereTheServerOffersItUnlessTheUrlSaysOtherwise(@TempDir Path home) throws Exception {
        String server = Programs.require("mariadbd").toString();
        Process openssl = start(
                home,
                Programs.require("openssl").toString(),
                "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -keyout key.pem -out cert.pem");
        assertThat(openssl.waitFor()).isZero();
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String url = "jdbc:mysql://127.0.0.1:" + port + "/";
        String options =
                "--no-defaults --datadir=. --tmpdir=. --socket=socket --skip-grant-tables --skip-innodb --default-storage-engine=Aria"
                        + " --bind-address=127.0.0.1 --port=" + port + " --user=" + System.getProperty("user.name");
        MysqlConnections unasked = connections(url);

        // The server gains TLS and loses it again under one configured connection.
        for (boolean offered : List.of(false, true, false)) {
            Process running = start(home, server, options + (offered ? " --ssl-cert=cert.pem --ssl-key=key.pem" : ""));
            try {
                await().atMost(PATIENCE)
                        .ignoreExceptions()
                        .until(() -> !isEncrypted(connections(url + "?SSLMODE=disable")));
                assertThat(isEncrypted(unasked)).isEqualTo(offered);
            } finally {
                running.destroyForcibly().waitFor();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "//127.0.0.1/db, true",
        "//localhost:3307/db, true",
        "//db.invalid/db, false",
        "'//localhost,db.invalid/db', false",
        "//127.0.0.1.invalid/db, false",
        "//db.invalid/db?allowPublicKeyRetrieval=true, true",
        "//localhost/db?allowpublickeyretrieval=false, false"
    })
    void aPublicKeyIsFetchedOnlyFromThisMachineOrOnRequest(String address, boolean fetched) throws SQLException {
        String url = "jdbc:mariadb:" + address;

        assertThat(Configuration.parse(url, connections(url).properties()).allowPublicKeyRetrieval())
                .isEqualTo(fetched);
    }

    private static MysqlConnections connections(String url) {
        return new MysqlConnections(ConnectionSettings.jdbc(url, "root", ""), LIMITS);
    }

    private static boolean isEncrypted(MysqlConnections connections) throws SQLException {
        try (Connection connection = connections.open()) {
            return !MysqlSql.map(connection, "SHOW STATUS LIKE 'Ssl_cipher'")
                    .get("Ssl_cipher")
                    .isEmpty();
        }
    }

    private static Process start(Path home, String program, String arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(program));
        command.addAll(List.of(arguments.split(" ")));
        command.replaceAll(argument -> argument.endsWith("=.") ? argument.replace("=.", "=" + home) : argument);
        return new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("log").toFile())
                .start();
    }
}
