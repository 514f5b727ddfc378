package dev.tidemark.capture.trigger.postgres.schema;

import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.capture.trigger.TriggerSettings;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.postgres.PostgresSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * A publication FOR ALL TABLES takes in every new table, and none can be left out. A logical replica stops for good at
 * the first change to a table that it lacks, so no table is made while one may be listening. A replica that comes later
 * is safe: CREATE SUBSCRIPTION insists on every table that exists by then.
 */
public final class PublicationGuard {

    /** A slot does not tell which publications its subscriber reads. */
    private static final String IN_THE_WAY = """
            SELECT pubname FROM pg_publication
            WHERE puballtables AND NOT EXISTS ({tablesExist})
              AND EXISTS (SELECT FROM pg_replication_slots WHERE plugin = 'pgoutput' AND database = current_database())
            ORDER BY 1""";

    private static final String CHECK = """
            BEGIN
              IF EXISTS ({inTheWay}) THEN
                RAISE EXCEPTION USING MESSAGE = {refusal};
              END IF;
            END
            """;

    private static final String REFUSAL =
            " is FOR ALL TABLES and may have a subscriber, so a logical replica would stop at Tidemark's new tables."
                    + " Publish by table or by schema, or use COMPARE. If no subscriber is a PostgreSQL database, set tidemark.trigger.publish-logs=true.";

    private PublicationGuard() {}

    public static void requireHarmless(Connection connection, PostgresChangeLog log, TriggerSettings settings)
            throws SQLException {
        if (settings.publishLogs() || !Statements.exists(connection, "SELECT FROM pg_publication WHERE puballtables")) {
            return;
        }
        List<String> publications = Statements.strings(connection, inTheWay(log));
        if (!publications.isEmpty()) {
            throw ProblemCode.INVALID_DEFINITION.because("The publication '" + publications.get(0) + "'" + REFUSAL);
        }
    }

    /** The same check for a DBA's script. */
    public static String statement(PostgresChangeLog log, TriggerSettings settings) {
        String check = Statements.fill(
                CHECK, Map.of("inTheWay", inTheWay(log), "refusal", PostgresSql.text("A publication" + REFUSAL)));
        return settings.publishLogs() ? "" : "DO " + Statements.dollarQuoted("check", check) + ";\n";
    }

    private static String inTheWay(PostgresChangeLog log) {
        return Statements.fill(IN_THE_WAY, Map.of("tablesExist", log.tablesExist()));
    }
}
