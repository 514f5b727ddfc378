import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs each line of its input as SQL, and answers with one line: the rows as a JSON array, or an error. */
public final class SparkShell {
    private SparkShell() {}

    /** Takes a scratch folder. */
    public static void main(String[] args) throws IOException {
        SparkSession spark = SparkSession.builder()
                .master("local[*]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.log.level", "WARN")
                .config("spark.local.dir", args[0])
                .config("spark.sql.warehouse.dir", args[0] + "/warehouse")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.datetime.java8API.enabled", true)
                .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
                .config("spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
                .getOrCreate();
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String sql = in.readLine(); sql != null; sql = in.readLine()) {
            try {
                out.println(
                        spark.sql(sql).collectAsList().stream().map(Row::json).toList());
            } catch (Exception e) {
                e.printStackTrace();
                out.println(e.toString().replace('\n', ' '));
            }
        }
        spark.stop();
    }
}
