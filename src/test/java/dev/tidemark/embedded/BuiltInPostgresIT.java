package dev.tidemark.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tidemark.support.Replica;
import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

class BuiltInPostgresIT {
    /** One folder for all tests, since making it takes seconds. */
    private static Path folder;

    @BeforeAll
    static void startAfterAnInterruptedFirstStart(@TempDir Path temporary) throws IOException {
        folder = temporary.resolve("my data");
        Files.writeString(
                Files.createDirectories(folder.resolve("postgres.new")).resolve("PG_VERSION"), "half made");
        BuiltInPostgres.start(folder, 0).close();
    }

    @Test
    void isDurableAndPrivate() throws IOException {
        try (BuiltInPostgres postgres = BuiltInPostgres.start(folder, 0)) {
            Login state = postgres.database("state", "keeper");
            Login other = postgres.database("other", "visitor");

            assertThat(ask(state, """
                    SELECT concat_ws(' ', current_setting('fsync'), current_setting('synchronous_commit'),
                                     current_setting('listen_addresses'), current_setting('is_superuser'))
                    """)).isEqualTo("on on 127.0.0.1 off");
            assertThatThrownBy(() -> ask(new Login(state.port(), "state", "postgres", "postgres"), "SELECT 1"))
                    .hasStackTraceContaining("password authentication failed");
            assertThatThrownBy(() -> ask(new Login(state.port(), "state", "visitor", other.password()), "SELECT 1"))
                    .hasStackTraceContaining("permission denied");
            assertThat(Files.getPosixFilePermissions(
                            postgres.passwordFile("keeper").getParent()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        }
    }

    @Test
    void recoversCommitsAfterTheServerWasKilled() throws IOException {
        try (BuiltInPostgres postgres = BuiltInPostgres.start(folder, 0)) {
            ask(postgres.database("crash", "keeper"), "CREATE TABLE kept AS SELECT 'committed' AS word");
            ProcessHandle postmaster = postmaster(folder);
            List<ProcessHandle> all =
                    Stream.concat(Stream.of(postmaster), postmaster.children()).toList();
            all.forEach(ProcessHandle::destroyForcibly);
            await().until(() -> all.stream().noneMatch(BuiltInPostgresIT::runs));
        }
        try (BuiltInPostgres postgres = BuiltInPostgres.start(folder, 0)) {
            assertThat(ask(postgres.database("crash", "keeper"), "TABLE kept")).isEqualTo("committed");
        }
    }

    @Test
    @Tag("slow")
    void leavesAloneAProcessThatInheritedTheOldServersNumber() throws IOException {
        Process bystander = new ProcessBuilder("cat").start();
        try {
            Files.writeString(folder.resolve("postgres/postmaster.pid"), bystander.pid() + "\n");

            BuiltInPostgres.start(folder, 0).close();

            assertThat(bystander.isAlive()).isTrue();
        } finally {
            bystander.destroy();
        }
    }

    @Test
    void refusesAPortThatIsTaken() throws IOException {
        try (ServerSocket stranger = new ServerSocket(0, 1, InetAddress.getByName(BuiltInPostgres.HOST))) {
            assertThatThrownBy(() -> BuiltInPostgres.start(folder, stranger.getLocalPort()))
                    .isInstanceOf(FailureAnalyzedException.class)
                    .hasMessageContaining("cannot listen on port " + stranger.getLocalPort());
        }
    }

    @Test
    void saysWhyTheServerDoesNotStart() throws IOException {
        Path version = folder.resolve("postgres/PG_VERSION");
        String present = Files.readString(version);
        Files.writeString(version, "12\n");
        try {
            assertThatThrownBy(() -> BuiltInPostgres.start(folder, 0))
                    .isInstanceOf(FailureAnalyzedException.class)
                    .hasMessageContaining("initialized by PostgreSQL version 12");
        } finally {
            Files.writeString(version, present);
        }
    }

    @Test
    @Tag("slow")
    void theDemoDeletesAtEveryStepAndStaysSmall() throws IOException {
        try (TestDatabase shop = TestDatabase.create()) {
            shop.execute(new ClassPathResource("demo/shop.sql").getContentAsString(StandardCharsets.UTF_8));
            shop.execute("INSERT INTO payments (order_id, amount) SELECT 1, 1 FROM generate_series(181, 10000)");
            String step = new ClassPathResource("demo/shop-step.sql").getContentAsString(StandardCharsets.UTF_8);

            shop.execute(step.repeat(300));

            assertThat(shop.string("SELECT count(*) || ' from ' || min(id) FROM orders"))
                    .isEqualTo("200 from 301");
            assertThat(shop.string("SELECT count(*) || ' from ' || min(id) FROM payments"))
                    .isEqualTo("10000 from 301");
            assertThat(shop.strings("SELECT DISTINCT status FROM orders")).hasSize(3);
            // Four in five amounts are 100 or more, so this is ten deviations below what is expected.
            assertThat(shop.number("SELECT count(*) FROM orders WHERE amount >= 100"))
                    .isGreaterThan(100);
        }
    }

    @Test
    @Tag("slow")
    void theServiceKeepsItsStateAndItsDemoThroughKill9() throws IOException {
        try (ServiceProcess service = new ServiceProcess().with("tidemark.embedded.directory", folder)) {
            service.start();
            assertThat(service.log())
                    .contains("http://localhost:" + service.port() + "/swagger-ui.html", "curl -X PUT");
            assertThatThrownBy(() -> BuiltInPostgres.start(folder, 0))
                    .hasMessageContaining("Another Tidemark is using");
            service.api().put("/entities/orders", """
                    {"connection":"shop","table":"public.orders","delta":{"method":"TRIGGER"}}
                    """).expect(201);
            Replica orders = new Replica(service.api(), "orders", "me", "id");
            assertThat(orders.sync()).hasSize(200);
            service.api().put("/entities/logged", """
        {"connection":"shop","table":"public.orders","delta":{"method":"LOG"}}""").expect(201);
            Replica logged = new Replica(service.api(), "logged", "me", "id");
            assertThat(logged.sync()).isNotEmpty();
            ProcessHandle orphan = postmaster(folder);

            service.kill();
            assertThat(runs(orphan)).isTrue();
            service.start();

            assertThat(runs(orphan)).isFalse();
            await().until(() -> !logged.sync().isEmpty());
            assertThat(service.api().items(logged.path() + "/runs")).noneMatch(run -> run.hasNonNull("healed"));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> orders.sync().stream()
                            .anyMatch(row -> row.get("_op").asString().equals("D")));
            assertThat(orders.size()).isEqualTo(200);

            ProcessHandle successor = postmaster(folder);
            service.stop();
            await().until(() -> !runs(successor));
        } finally {
            BuiltInPostgres.start(folder, 0).close();
        }
    }

    @Test
    void nothingEmbeddedStartsBesideAConfiguredStateDatabase() {
        new ApplicationContextRunner()
                .withUserConfiguration(EmbeddedConfiguration.class)
                .withPropertyValues("spring.datasource.url=")
                .run(context -> assertThat(context)
                        .doesNotHaveBean(BuiltInPostgres.class)
                        .doesNotHaveBean(DemoShop.class));
    }

    private static String ask(Login login, String sql) {
        try (SingleConnectionDataSource session = login.session()) {
            return new JdbcTemplate(session)
                    .execute((Statement statement) ->
                            statement.execute(sql) && statement.getResultSet().next()
                                    ? statement.getResultSet().getString(1)
                                    : null);
        }
    }

    private static ProcessHandle postmaster(Path folder) throws IOException {
        String pid =
                Files.readAllLines(folder.resolve("postgres/postmaster.pid")).get(0);
        return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
    }

    /** A process that has ended counts as alive until someone reaps it, but has no program any more. */
    private static boolean runs(ProcessHandle process) {
        return process.info().command().isPresent();
    }
}
