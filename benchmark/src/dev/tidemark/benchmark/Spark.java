package dev.tidemark.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Spark with 2 GB on all cores, as {@code benchmark/spark/shell} starts it. It starts with its first statement. */
final class Spark implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path folder;
    private Process process;

    Spark(Path folder) {
        this.folder = folder;
    }

    /** Null before it has started. */
    ProcessHandle process() {
        return process == null ? null : process.toHandle();
    }

    /** It looks at the catalog for each statement. */
    void catalog(String name, Map<String, String> properties) throws IOException {
        String prefix = "SET `spark.sql.catalog." + name;
        sql(prefix + "`=org.apache.iceberg.spark.SparkCatalog");
        sql(prefix + ".cache-enabled`=false");
        for (Map.Entry<String, String> property : properties.entrySet()) {
            sql(prefix + "." + property.getKey() + "`=" + property.getValue());
        }
    }

    /** Gives the rows. */
    JsonNode sql(String statement) throws IOException {
        Path log = folder.resolve("log");
        if (process == null) {
            process = Command.of(List.of("benchmark/spark/shell", folder.toString()))
                    .redirectErrorStream(false)
                    .redirectError(log.toFile())
                    .start();
        }
        BufferedWriter input = process.outputWriter(StandardCharsets.UTF_8);
        input.write(statement.replace('\n', ' ') + "\n");
        input.flush();
        String answer = process.inputReader(StandardCharsets.UTF_8).readLine();
        if (answer == null || !answer.startsWith("[")) {
            throw new IllegalStateException("Spark failed: " + (answer == null ? Files.readString(log) : answer));
        }
        return JSON.readTree(answer);
    }

    @Override
    public void close() throws InterruptedException {
        if (process != null) {
            Command.stop(process);
        }
    }
}
