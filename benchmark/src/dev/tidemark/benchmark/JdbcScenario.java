package dev.tidemark.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** The standard dialect, on an H2 server in a process of its own. The service finds the driver in its folder. */
final class JdbcScenario implements Scenario {
    private static final int FETCH_ROWS = 2000;

    /** The columns of {@code sql/orders.sql}. */
    private static final String ORDERS = """
            CREATE TABLE orders (
              id bigint PRIMARY KEY, customer_id int, status varchar(20), amount decimal(12,2), currency char(3),
              order_date date, updated_at timestamp with time zone, paid boolean, note varchar(200), ref uuid)
            AS SELECT x, MOD(x * 7919, 100000), CASEWHEN(MOD(x, 3) = 0, 'new', 'delivered'), MOD(x * 31, 1000000) / 100.0,
              CASEWHEN(MOD(x, 4) = 0, 'USD', 'EUR'), DATEADD(DAY, x / 1000, DATE '2022-01-01'),
              DATEADD(MICROSECOND, x * 86400017, TIMESTAMP WITH TIME ZONE '2022-01-01 00:00:00+00'), MOD(x, 3) > 0,
              CASEWHEN(MOD(x, 10) = 0, NULL, 'Leave at the "front desk" in Köln for the buyer on ticket ' || x),
              CAST(SUBSTRING(HASH('SHA-256', CAST(x AS varchar)), 1, 16) AS uuid)
            FROM SYSTEM_RANGE(1, %d)""";

    @Override
    public String description() {
        return "an initial load through a driver's jar, against a bare JDBC loop";
    }

    @Override
    public void run(Lab lab) throws Exception {
        Path drivers = lab.folder("drivers");
        Path jar = Files.copy(
                Path.of(org.h2.Driver.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                drivers.resolve("h2.jar"));
        int port = Lab.freePort();
        String url = "jdbc:h2:tcp://127.0.0.1:" + port + "/mem:shop;DB_CLOSE_DELAY=-1;LAZY_QUERY_EXECUTION=TRUE";
        Process server = Command.serve(
                Command.of(List.of(
                        Command.java(),
                        "-Xmx2g",
                        "-Dh2.bindAddress=127.0.0.1",
                        "-cp",
                        jar.toString(),
                        "org.h2.tools.Server",
                        "-tcp",
                        "-tcpPort",
                        Integer.toString(port),
                        "-ifNotExists")),
                lab.folder("h2").resolve("log"),
                () -> connect(url).createStatement().execute("SELECT 1"));
        lab.closeLater(() -> Command.stop(server));
        try (Connection connection = connect(url);
                Statement statement = connection.createStatement()) {
            statement.execute(ORDERS.formatted(lab.rows()));
        }
        Service service = lab.service(
                lab.database(),
                "--tidemark.drivers=" + drivers,
                "--tidemark.connections.erp.url=" + url,
                "--tidemark.connections.erp.username=sa");
        service.put(
                "/entities/orders", "{\"connection\":\"erp\",\"table\":\"orders\",\"delta\":{\"method\":\"NONE\"}}");
        lab.race(
                "Initial load from H2",
                Contender.of("A JDBC loop that reads every column", lab.rows(), round -> readAll(url, lab.rows())),
                service.load("Tidemark", "orders", lab.rows()));
    }

    private static void readAll(String url, long expected) throws SQLException {
        long rows = 0;
        try (Connection connection = connect(url);
                Statement statement = connection.createStatement()) {
            statement.setFetchSize(FETCH_ROWS);
            ResultSet result = statement.executeQuery("SELECT * FROM orders ORDER BY id");
            int columns = result.getMetaData().getColumnCount();
            for (; result.next(); rows++) {
                for (int column = 1; column <= columns; column++) {
                    result.getObject(column);
                }
            }
        }
        if (rows != expected) {
            throw new IllegalStateException("Expected " + expected + " rows, but read " + rows);
        }
    }

    private static Connection connect(String url) throws SQLException {
        return DriverManager.getConnection(url, "sa", "");
    }
}
