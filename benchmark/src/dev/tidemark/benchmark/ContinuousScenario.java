package dev.tidemark.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.FutureTask;

final class ContinuousScenario implements Scenario {
    private static final int RATE = 1_000;
    private static final int LOOK_MILLIS = 5;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** Source and mirror share a server, and so a clock. A row's time is taken just before its commit. */
    private static final String NEW_ROWS =
            "SELECT id, extract(epoch FROM clock_timestamp() - written_at) * 1000 FROM events WHERE id >= ?";

    @Override
    public String description() {
        return "commit to visible in a continuous mirror, at 1,000 transactions a second";
    }

    @Override
    public void run(Lab lab) throws Exception {
        long seconds = Math.max(2, lab.rows() / 50_000);
        System.out.print("""

                | Commit to visible | Transactions a second | Median ms | 99th percentile ms | Most ms |
                |---|--:|--:|--:|--:|
                """);
        for (String method : List.of("LOG", "TRIGGER")) {
            Database source = lab.database();
            source.execute("CREATE TABLE events (id bigserial PRIMARY KEY, written_at timestamptz, note text)");
            Database target = lab.database();
            List<String> settings = new ArrayList<>(target.settings("tidemark.connections.dwh"));
            settings.add("--tidemark.connections.dwh.target=true");
            settings.add("--tidemark.connections.shop.unbounded-slot=true");
            Service service = lab.service(source, settings.toArray(String[]::new));
            service.entity("events", "events", "{\"method\":\"" + method + "\"}");
            String subscription = "/subscriptions/events/mirror";
            service.put(subscription, "{}");
            service.put(subscription + "/target", "{\"kind\":\"TABLE\",\"connection\":\"dwh\",\"table\":\"events\"}");
            new Warehouse(target, service).load(subscription, 0);
            service.put(subscription, "{\"schedule\":{\"continuous\":true}}");
            Path script = Files.writeString(
                    lab.folder("pgbench").resolve("insert.sql"),
                    "INSERT INTO events (written_at, note) VALUES (clock_timestamp(), 'a note');");

            // The first round warms the service up.
            measure(source, target, script, seconds);
            double[] millis = measure(source, target, script, seconds * lab.rounds());
            System.out.printf(
                    Locale.ROOT,
                    "| %s | %,d | %.0f | %.0f | %.0f |%n",
                    method,
                    millis.length / (seconds * lab.rounds()),
                    millis[millis.length / 2],
                    millis[(int) (millis.length * 0.99)],
                    millis[millis.length - 1]);
            service.send("DELETE", service.api(subscription + "?force=true"), null);
            lab.tidy();
        }
    }

    /** Gives each row's delay, in ascending order, once the mirror has every row. */
    private static double[] measure(Database source, Database target, Path script, long seconds) throws Exception {
        long awaited = source.number("SELECT coalesce(max(id), 0) + 1 FROM events");
        FutureTask<Long> writing = new FutureTask<>(() -> {
            Command.run(source.client(
                    "pgbench", "--no-vacuum", "--client=4", "--rate=" + RATE, "--time=" + seconds, "--file=" + script));
            return source.number("SELECT max(id) FROM events");
        });
        new Thread(writing).start();
        long deadline = System.nanoTime() + PATIENCE.plusSeconds(seconds).toNanos();
        List<Double> delays = new ArrayList<>();
        Set<Long> early = new HashSet<>();
        try (Connection connection = DriverManager.getConnection(target.url());
                PreparedStatement look = connection.prepareStatement(NEW_ROWS)) {
            while (!writing.isDone() || awaited <= writing.get()) {
                if (System.nanoTime() > deadline) {
                    throw new IllegalStateException("The mirror lacks row " + awaited);
                }
                look.setLong(1, awaited);
                try (ResultSet rows = look.executeQuery()) {
                    while (rows.next()) {
                        if (early.add(rows.getLong(1))) {
                            delays.add(rows.getDouble(2));
                        }
                    }
                }
                // Rows commit out of the order of their keys.
                while (early.remove(awaited)) {
                    awaited++;
                }
                Thread.sleep(LOOK_MILLIS);
            }
        }
        return delays.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    }
}
