package dev.tidemark.capture.trigger.postgres.schema;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.problem.ProblemCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The name of one change log, and of all that belongs to it. None of these needs quotes. */
public record PostgresLogName(@JsonValue String value) {

    public static final String SCHEMA = "tidemark_capture";

    private static final Pattern VALID = Pattern.compile("[a-z0-9_]{1,40}");

    /** A digest of what the two functions do. It survives a dump, unlike their row versions. */
    private static final String DEFINITION = """
            (SELECT md5(string_agg(concat(prosrc, prosecdef, proconfig), ' ' ORDER BY proname)) FROM pg_proc
             WHERE oid IN ({rowFunctionOid}, {truncateFunctionOid}))""";

    /** Transaction ids mean something only in the cluster that drew them, and a restored dump has other oids. */
    private static final String ORIGIN = """
            concat_ws('/', (SELECT system_identifier FROM pg_control_system()),
                      (SELECT oid FROM pg_database WHERE datname = current_database()), to_regclass('{log}')::oid)""";

    /** The oids of the triggers that run the two functions. In pg_trigger, no index would find them. */
    private static final String CALLERS = """
        ARRAY(SELECT objid FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND classid = 'pg_trigger'::regclass
                AND refobjid IN ({rowFunctionOid}, {truncateFunctionOid}))""";

    private static final String TRIGGERED_TABLES = """
            ARRAY(SELECT tgrelid FROM pg_trigger WHERE oid = ANY ({callers}) ORDER BY tgtype, tgparentid, tgrelid)""";

    /** Names are also read back from the source, and then become part of statements. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public PostgresLogName {
        if (!VALID.matcher(value).matches()) {
            throw ProblemCode.SOURCE_ERROR.because(
                    SCHEMA + ".change_log has a name that Tidemark did not write. Delete that row.");
        }
    }

    /** SQL for the oids of the tables that have this log's triggers. */
    public String triggeredTables() {
        return fill(TRIGGERED_TABLES);
    }

    public String table() {
        return SCHEMA + ".log_" + value;
    }

    public String fill(String template) {
        return fill(template, Map.of());
    }

    public String fill(String template, Map<String, String> more) {
        return fill(value, template, more);
    }

    /** For a template that has names only inside string constants, where an SQL expression gives the log's name. */
    public static String fillByExpression(String expression, String template, Map<String, String> more) {
        return fill("' || " + expression + " || '", template, more);
    }

    private static String fill(String value, String template, Map<String, String> more) {
        Map<String, String> values = new HashMap<>(more);
        values.put("name", value);
        values.put("log", SCHEMA + ".log_" + value);
        for (String kind : List.of("row", "truncate")) {
            String function = SCHEMA + "." + kind + "_" + value + "()";
            values.put(kind + "Function", function);
            values.put(kind + "FunctionOid", "to_regprocedure('" + function + "')");
            values.put(kind + "Trigger", "tidemark_" + kind + "_" + value);
        }
        values.put("definition", Statements.fill(DEFINITION, values));
        values.put("callers", Statements.fill(CALLERS, values));
        values.put("origin", Statements.fill(ORIGIN, values));
        return Statements.fill(template, values);
    }
}
