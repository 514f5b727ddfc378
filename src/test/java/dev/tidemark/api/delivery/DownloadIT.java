package dev.tidemark.api.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdInputStream;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.engine.NumberedRows;
import dev.tidemark.engine.run.RunView;
import dev.tidemark.engine.run.Runs;
import dev.tidemark.format.RowFormat;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.support.Replica;
import dev.tidemark.support.Response;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.mock.web.MockHttpServletResponse;
import tools.jackson.databind.JsonNode;

class DownloadIT extends NumberedRows {

    @Autowired
    private Runs runs;

    @Autowired
    private Downloads downloads;

    @BeforeEach
    void defineEntity() {
        define();
    }

    @Test
    void aPackageEndsAtItsRowsOrBytesAndALargerRowTravelsAlone() {
        subscribe("{\"packageRows\":4,\"packageBytes\":1000}");
        insert(1, 10);
        db.execute("UPDATE " + table + " SET note = repeat('x', 2000) WHERE id = 7");
        api.post(reader + "/runs").expect(201);

        assertThat(api.items(reader + "/runs/1/packages?limit=3"))
                .map(item -> item.get("rows").asInt())
                .containsExactly(4, 2, 1, 3);
        Response third = api.get(reader + "/runs/1/packages/3");
        assertThat(ids(third)).containsExactly(7L);
        CRC32C checksum = new CRC32C();
        checksum.update(third.bytes());
        assertThat(api.get(reader + "/runs/1/packages").text("/items/2/checksum"))
                .isEqualTo("crc32c:%08x", checksum.getValue());
        api.header("If-None-Match", third.header("ETag"))
                .get(reader + "/runs/1/packages/3")
                .expect(304);
        api.header("If-None-Match", third.header("ETag"))
                .get(reader + "/runs/1/packages/3?format=csv")
                .expect(200);
        api.get(reader + "/runs/1/packages/5").expect(404);
    }

    @Test
    void everyOffsetResumesBehindItsOwnRowInEveryCoding() throws IOException {
        subscribe("{\"packageRows\":7000}");
        runWith(1, 15_000);
        List<String> plain = api.get(reader + "/runs/1/rows").lines();
        List<JsonNode> numbered = api.get(reader + "/runs/1/rows?offsets=true").rows();
        Random random = new Random(1);

        for (int index : IntStream.concat(IntStream.of(0, 6999, 7000, 14_999), random.ints(4, 0, 15_000))
                .toArray()) {
            JsonNode row = numbered.get(index);
            String path = reader + "/runs/1/rows?after=" + row.get("_package") + ":" + row.get("_record");
            List<String> rest = plain.subList(index + 1, plain.size());
            assertThat(api.get(path).lines()).isEqualTo(rest);
            assertThat(decoded(path, "zstd")).isEqualTo(rest);
            assertThat(decoded(path, "gzip")).isEqualTo(rest);
            assertThat(api.get(path + "&offsets=true").rows()).isEqualTo(numbered.subList(index + 1, numbered.size()));
        }
    }

    @Test
    void anOffsetThatWasNeverSentIsRefused() {
        subscribe("{}");
        runWith(1, 3);
        for (String after : List.of("1:4", "2:1", "3:0", "0:1", "x", "2:1:1")) {
            api.get(reader + "/runs/1/rows?after=" + after).expect(400, "INVALID_REQUEST");
        }
        api.post(reader + "/delta?after=1:1").expect(400, "INVALID_REQUEST");
    }

    @Test
    void acceptAndFormatPickTheRepresentation() throws IOException {
        subscribe("{}");
        runWith(1, 1);
        String rows = reader + "/runs/1/rows";

        assertThat(api.header("Accept", "application/json").get(rows).header("Content-Type"))
                .isEqualTo("application/x-ndjson");
        assertThat(api.header("Accept", "*/*, text/csv").get(rows).body()).startsWith("_op,id,note\r\n");
        assertThat(api.header("Accept", "text/csv")
                        .get(rows + "?format=Parquet")
                        .body())
                .startsWith("PAR1");
        assertThat(decoded(rows + "?format=csv&offsets=true", "zstd").get(0))
                .isEqualTo("_op,id,note,_run,_package,_record");
        assertThat(api.header("Accept-Encoding", "zstd;q=0, br").get(rows).header("Content-Encoding"))
                .isNull();
        api.header("Accept", "application/xml").get(rows).expect(406, "NOT_ACCEPTABLE");
        assertThat(api.get(rows + "?format=xml").expect(400).detail()).contains("format", "PARQUET");
    }

    @Test
    void damageIsAnErrorAndNeverRows() {
        // A subscription that stops keeps its damaged run, so that each way to read it can be tried.
        subscribe("{\"packageRows\":7000,\"onGap\":\"STOP\"}");
        runWith(1, 8000);
        String rows = reader + "/runs/1/rows";

        STATE.execute(
                "UPDATE spill_frame SET data = set_byte(data, 99, get_byte(data, 99) # 1) WHERE run_id = ? AND package = 2",
                runId(1));
        Response refused = api.header("Accept-Encoding", "gzip")
                .get(reader + "/runs/1/packages/2")
                .expect(500, "SPILL_UNREADABLE");
        assertThat(refused.header("Tidemark-Run")).isNull();
        assertThatThrownBy(() -> api.get(rows)).isInstanceOf(UncheckedIOException.class);

        STATE.execute("DELETE FROM spill_frame WHERE run_id = ? AND package = 1 AND start = 0", runId(1));
        api.get(rows).expect(500, "SPILL_UNREADABLE");

        STATE.execute("UPDATE spill_package SET format_version = 3 WHERE run_id = ?", runId(1));
        assertThat(api.get(rows).expect(500, "SPILL_UNREADABLE").detail()).contains("Upgrade");
    }

    @Test
    void aPackageLargerThanWhatIsHeldInMemoryIsWhole() {
        subscribe("{\"packageBytes\":100000000}");
        db.execute("INSERT INTO " + table + " SELECT i, string_agg(md5(i || '.' || j), '')"
                + " FROM generate_series(1, 40) i, generate_series(1, 5000) j GROUP BY i");
        Replica replica = new Replica(api, entity, "reader", "id");

        replica.sync();

        replica.assertMatches(db, "SELECT * FROM " + table);
        assertThat(run(1).text("/packages")).isEqualTo("1");
    }

    @Test
    void aRunThatExpiresUnderItsDownloadIsNotCalledDamaged() {
        subscribe("{\"retention\":0}");
        runWith(1, 3);
        RunView picked = runs.get(new SubscriptionId(entity, "reader"), 1);
        api.post(reader + "/runs/1/ack").expect(200);
        RowResponse late = new RowResponse(
                new MockHttpServletResponse(),
                new Representation(RowFormat.NDJSON, Representation.Coding.IDENTITY, false),
                true);

        assertThatThrownBy(() -> downloads.send(picked, Offset.START, late))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(ProblemCode.EXPIRED));
    }

    @Test
    void rowsAreRefusedOverAProtocolThatCannotShowABreak() throws IOException {
        subscribe("{}");
        runWith(1, 3);

        try (Socket client = new Socket("127.0.0.1", port)) {
            String request = "POST /api/v1" + reader + "/delta?ack=auto HTTP/1.0\r\nHost: localhost\r\n\r\n";
            client.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));

            assertThat(client.getInputStream())
                    .asString(StandardCharsets.UTF_8)
                    .startsWith("HTTP/1.1 400")
                    .contains("proxy_http_version 1.1");
        }
        assertThat(api.get(reader).text("/unconfirmedRuns")).isEqualTo("1");
    }

    private List<String> decoded(String path, String coding) throws IOException {
        Response response = api.header("Accept-Encoding", coding).get(path).expect(200);
        assertThat(response.header("Content-Encoding")).isEqualTo(coding);
        InputStream bytes = new ByteArrayInputStream(response.bytes());
        try (InputStream plain = coding.equals("zstd") ? new ZstdInputStream(bytes) : new GZIPInputStream(bytes)) {
            return new String(plain.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        }
    }
}
