package dev.tidemark.engine.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tidemark.engine.NumberedRows;
import dev.tidemark.support.Response;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class VanishedRunIT extends NumberedRows {
    @Test
    void aReaderWhoseRunIsLostInARestoreIsToldToAskAgain() {
        api.put("/entities/" + entity, """
                {"connection":"%s","table":"%s","delta":{"method":"TRIGGER"}}""", connection, table).expect(201);
        insert(1, 3);
        api.post(reader + "/delta?ack=auto").expect(200);
        await().until(() -> run(1).json().hasNonNull("confirmedAt"));
        CompletableFuture<Response> waiting = CompletableFuture.supplyAsync(() -> api.post(reader + "/delta?wait=2m"));
        await().untilAsserted(() -> run(2));

        STATE.execute("DELETE FROM run WHERE id = ?", runId(2));

        assertThat(waiting.join().expect(503, "INTERRUPTED").detail()).contains("Ask again");
    }
}
