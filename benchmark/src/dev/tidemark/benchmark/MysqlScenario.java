package dev.tidemark.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Needs MariaDB's server and client. The server is a scratch one on loopback. */
final class MysqlScenario implements Scenario {
    private static final String USER = "--user=" + System.getProperty("user.name");

    /** The rows of {@code sql/orders.sql}. */
    private static final String ORDERS = """
            SET time_zone = '+00:00';
            CREATE DATABASE shop CHARACTER SET utf8mb4;
            USE shop;
            CREATE TABLE orders (
              id bigint PRIMARY KEY, customer_id int, status varchar(20), amount decimal(12,2), currency char(3),
              order_date date, updated_at timestamp(6) NULL, paid boolean, note text, ref char(36));
            INSERT INTO orders
            SELECT i, h MOD 100000,
                   ELT(1 + h DIV 7 MOD 5, 'new', 'confirmed', 'shipped', 'delivered', 'cancelled'),
                   h DIV 11 MOD 1000000 / 100,
                   ELT(1 + h DIV 13 MOD 4, 'EUR', 'USD', 'GBP', 'JPY'),
                   DATE '2022-01-01' + INTERVAL i DIV 1000 DAY,
                   TIMESTAMP '2022-01-01 00:00:00' + INTERVAL i * 86400000 + h MOD 86400000 MICROSECOND,
                   h DIV 17 MOD 3 > 0,
                   CONCAT(
                     CASE h DIV 19 MOD 10
                       WHEN 0 THEN NULL
                       WHEN 1 THEN 'Said "urgent, fragile", twice: '
                       WHEN 2 THEN 'First line\\nsecond\\tline C:\\\\in: '
                       WHEN 3 THEN 'Grüße aus Köln, 東京へ配送 €5 🚚: '
                       ELSE ELT(1 + h DIV 23 MOD 4, 'Leave at the front desk for ', 'Call before delivery and ask ',
                                'Gift wrap requested by the ', 'Partial shipment agreed with ')
                     END,
                     ELT(1 + h DIV 29 MOD 5, 'buyer', 'manager', 'neighbour', 'warehouse', 'owner'),
                     ' on ticket ', SUBSTR(MD5(i), 17, 12)),
                   INSERT(INSERT(INSERT(INSERT(MD5(CONCAT('ref', i)), 21, 0, '-'), 17, 0, '-'), 13, 0, '-'), 9, 0, '-')
            FROM (SELECT seq AS i, CAST(CONV(SUBSTR(MD5(seq), 1, 15), 16, 10) AS signed) AS h FROM seq_1_to_%d) numbers;
            """;

    @Override
    public String description() {
        return "an initial load from MariaDB, against its own client";
    }

    @Override
    public void run(Lab lab) throws Exception {
        int port = orders(lab);

        Service service = lab.service(
                lab.database(),
                "--tidemark.connections.erp.url=jdbc:mariadb://127.0.0.1:" + port + "/shop",
                "--tidemark.connections.erp.username=root");
        service.put(
                "/entities/orders", "{\"connection\":\"erp\",\"table\":\"orders\",\"delta\":" + Deltas.TRIGGER + "}");
        lab.race(
                "Initial load from MariaDB "
                        + Command.run(client(port, "-Ne", "SELECT VERSION()")).split("-")[0],
                Contender.of(
                        "`mariadb --quick --batch`",
                        lab.rows(),
                        round -> Command.run(client(port, "--quick", "--batch", "-e", "SELECT * FROM shop.orders")
                                .redirectOutput(ProcessBuilder.Redirect.DISCARD))),
                service.load("Tidemark", "orders", lab.rows()));
    }

    /** Starts a server with these further options and the table shop.orders, and gives its port. */
    static int orders(Lab lab, String... options) throws Exception {
        int port = Lab.freePort();
        start(lab, port, options);
        Path script = Files.writeString(lab.folder("script").resolve("orders.sql"), ORDERS.formatted(lab.rows()));
        Command.run(client(port).redirectInput(script.toFile()));
        return port;
    }

    private static void start(Lab lab, int port, String... options) throws Exception {
        Path folder = lab.folder("mariadb");
        String data = "--datadir=" + folder.resolve("data");
        // A starting server deletes the temporary tables that it finds, other servers' too.
        String temporary = "--tmpdir=" + folder;
        Command.run(
                "mariadb-install-db",
                "--no-defaults",
                data,
                temporary,
                USER,
                "--auth-root-authentication-method=normal",
                "--skip-test-db");
        // Debian keeps the server where only root's PATH looks.
        Path debian = Path.of("/usr/sbin/mariadbd");
        List<String> words = new ArrayList<>(List.of(
                Files.isExecutable(debian) ? debian.toString() : "mariadbd",
                "--no-defaults",
                data,
                temporary,
                USER,
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--innodb-buffer-pool-size=1G"));
        words.addAll(List.of(options));
        Process server =
                Command.serve(Command.of(words), folder.resolve("log"), () -> Command.run(client(port, "-e", "DO 0")));
        lab.closeLater(() -> Command.stop(server));
    }

    static ProcessBuilder client(int port, String... arguments) {
        List<String> words = new ArrayList<>(List.of(
                "mariadb",
                "--no-defaults",
                "--host=127.0.0.1",
                "--port=" + port,
                "--user=root",
                "--default-character-set=utf8mb4"));
        words.addAll(List.of(arguments));
        return Command.of(words);
    }
}
