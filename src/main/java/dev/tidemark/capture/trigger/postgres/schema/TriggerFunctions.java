package dev.tidemark.capture.trigger.postgres.schema;

import dev.tidemark.capture.postgres.BaseColumn;
import dev.tidemark.capture.postgres.Statements;
import dev.tidemark.source.postgres.PostgresSql;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The two functions behind a log's triggers. They run as their owner, so a writer needs no privilege on the log and has
 * none. They name the table's columns only in their text, so no DDL is refused for their sake.
 */
final class TriggerFunctions {

    private static final String CREATE = """
            CREATE FUNCTION {function} RETURNS trigger
            LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp{settings}
            AS {body};
            """;

    /** What a type's text form can depend on. Each costs a little on every call, so built-in key types go without. */
    private static final String TEXT_SETTINGS = """

            SET DateStyle = 'ISO, YMD' SET IntervalStyle = 'postgres' SET TimeZone = 'UTC'
            SET extra_float_digits = 3 SET bytea_output = 'hex' SET lc_monetary FROM CURRENT""";

    /**
     * Only the reading of the key stands in the block that catches errors: a block that writes would draw a
     * subtransaction id for each row, which slows down the whole server. Every transaction sets each expression up
     * anew, so the common path has few; an AFTER trigger's result is ignored, and NEW, unlike NULL, is no expression.
     */
    private static final String ROW = """
            DECLARE
              {variables}
            BEGIN
              BEGIN
                IF {retyped} THEN
                  RAISE datatype_mismatch;
                END IF;
                {assignments}
              EXCEPTION WHEN OTHERS THEN
                BEGIN
                  -- The session may have planned the lines above while a key had another type.
                  EXECUTE {unplanned} INTO STRICT {old}, {new} USING OLD, NEW;
                EXCEPTION WHEN OTHERS THEN
                  INSERT INTO tidemark_capture.gap VALUES ('{name}', pg_current_xact_id(), 'COLUMN') ON CONFLICT DO NOTHING;
                  RETURN NULL;
                END;
              END;
              IF {sameKey} OR TG_OP = 'INSERT' THEN
                INSERT INTO {log} VALUES (pg_current_xact_id(), clock_timestamp(), {new});
              ELSIF TG_OP = 'DELETE' THEN
                INSERT INTO {log} VALUES (pg_current_xact_id(), clock_timestamp(), {old});
              ELSE
                INSERT INTO {log} VALUES (pg_current_xact_id(), clock_timestamp(), {old});
                INSERT INTO {log} VALUES (pg_current_xact_id(), clock_timestamp(), {new});
              END IF;
              RETURN NEW;
            END
            """;

    /** It fires for each partition, so a setting carries the count through the transaction. */
    private static final String TRUNCATE = """
            DECLARE
              counter CONSTANT text := 'tidemark.truncated_{name}';
              logged bigint;
              room bigint;
              present bigint;
              retyped boolean;
            BEGIN
              logged := coalesce(nullif(current_setting(counter, true), ''), '0');
              SELECT truncate_limit - logged INTO STRICT room FROM tidemark_capture.change_log WHERE name = '{name}';
              EXECUTE {count} || TG_RELID::regclass || ' LIMIT $1) t' INTO present, retyped USING room + 1;
              IF retyped THEN
                RAISE datatype_mismatch;
              ELSIF present > room THEN
                INSERT INTO tidemark_capture.gap VALUES ('{name}', pg_current_xact_id(), 'TRUNCATE_LIMIT') ON CONFLICT DO NOTHING;
                RETURN NULL;
              END IF;
              EXECUTE {copy} || TG_RELID::regclass || ' t';
              PERFORM set_config(counter, (logged + present)::text, true);
              IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
                -- A snapshot from before this trigger may miss rows that came with a partition, and are in no log.
                IF NOT EXISTS (SELECT FROM pg_trigger WHERE (tgrelid, tgname) = (TG_RELID, TG_NAME)) THEN
                  RAISE no_data_found;
                END IF;
                INSERT INTO tidemark_capture.gap
                VALUES ('{name}', pg_current_xact_id(), 'TRUNCATE_SNAPSHOT', pg_current_snapshot()) ON CONFLICT DO NOTHING;
              END IF;
              RETURN NULL;
            EXCEPTION WHEN OTHERS THEN
              INSERT INTO tidemark_capture.gap VALUES ('{name}', pg_current_xact_id(), 'TRUNCATE_FAILED') ON CONFLICT DO NOTHING;
              RETURN NULL;
            END
            """;

    /** The logged types that call 1.0 and 1.00, or 'a' and 'a ', equal. */
    private static final Set<String> EQUAL_IN_OTHER_SPELLINGS = Set.of("numeric", "real", "double precision", "bpchar");

    private TriggerFunctions() {}

    static String create(PostgresChangeLog log) {
        String settings = log.columns().stream().allMatch(BaseColumn::builtIn) ? "" : TEXT_SETTINGS;
        return create(log.fill("{rowFunction}"), settings, rowBody(log)) + "\n"
                + create(log.fill("{truncateFunction}"), settings + " SET row_security = off", truncateBody(log));
    }

    private static String create(String function, String settings, String body) {
        return Statements.fill(
                CREATE,
                Map.of("function", function, "settings", settings, "body", Statements.dollarQuoted("body", body)));
    }

    private static String rowBody(PostgresChangeLog log) {
        String unplanned = "SELECT " + log.each(", ", (column, n) -> column.toLog("($1)")) + ", "
                + log.each(", ", (column, n) -> column.toLog("($2)")) + " WHERE NOT (" + retyped(log, "($2)") + ")";
        return log.fill(
                ROW,
                Map.of(
                        "variables",
                        log.each("\n  ", (column, n) -> "old%s %s; new%1$s %2$s;".formatted(n, column.loggedType())),
                        "retyped",
                        retyped(log, "NEW"),
                        "unplanned",
                        PostgresSql.text(unplanned),
                        "assignments",
                        log.each(
                                "\n    ",
                                (column, n) -> "old%s := %s; new%1$s := %s;"
                                        .formatted(n, column.toLog("OLD"), column.toLog("NEW"))),
                        "sameKey",
                        log.each(" AND ", TriggerFunctions::sameBytes),
                        "old",
                        log.each(", ", (column, n) -> "old" + n),
                        "new",
                        log.each(", ", (column, n) -> "new" + n)));
    }

    private static String sameBytes(BaseColumn column, int n) {
        String test = EQUAL_IN_OTHER_SPELLINGS.contains(column.loggedType())
                ? "record_image_eq(ROW(old%s), ROW(new%1$s))"
                : "old%s = new%1$s";
        return test.formatted(n);
    }

    private static String truncateBody(PostgresChangeLog log) {
        String count = "SELECT count(*), bool_or(" + retyped(log, "t") + ") FROM (SELECT * FROM ONLY ";
        String copy = "INSERT INTO " + log.name().table() + " SELECT pg_current_xact_id(), clock_timestamp(), "
                + log.each(", ", (column, n) -> column.toLog("t")) + " FROM ONLY ";
        return log.fill(TRUNCATE, Map.of("count", PostgresSql.text(count), "copy", PostgresSql.text(copy)));
    }

    /** Else a cast would round the key, or run its author's code as our role. coalesce strips domains. */
    private static String retyped(PostgresChangeLog log, String row) {
        List<BaseColumn> typed =
                log.columns().stream().filter(BaseColumn::builtIn).toList();
        return typed.isEmpty()
                ? "false"
                : Statements.join(
                        typed,
                        " OR ",
                        column -> "pg_typeof(coalesce(" + column.in(row) + ", NULL)) <> "
                                + PostgresSql.text(column.bareType()) + "::regtype");
    }
}
