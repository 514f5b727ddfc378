package dev.tidemark.generated;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.openapitools.client.ApiClient;
import org.openapitools.client.ApiException;
import org.openapitools.client.ApiResponse;
import org.openapitools.client.api.RowsApi;
import org.openapitools.client.api.RunsApi;

/** Prints one delta of an entity and confirms it, with nothing but the generated client. */
public final class ReadDelta {
    private static final String SUBSCRIBER = "reader";

    private ReadDelta() {}

    public static void main(String[] args) throws ApiException, IOException {
        String entity = args[0];
        ApiClient client = new ApiClient()
                .setRequestInterceptor(
                        request -> request.header("Authorization", "Bearer " + System.getenv("TIDEMARK_KEY")));

        ApiResponse<File> delta = new RowsApi(client)
                .readDeltaWithHttpInfo(entity, SUBSCRIBER, null, null, null, null, null, null, null, null, null, null);
        Files.copy(delta.getData().toPath(), System.out);
        Files.delete(delta.getData().toPath());

        long run = Long.parseLong(delta.getHeaders().get("Tidemark-Run").get(0));
        new RunsApi(client).ackRun(entity, SUBSCRIBER, run, false);
    }
}
