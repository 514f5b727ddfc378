package dev.tidemark.capture.trigger.mysql;

import dev.tidemark.source.mysql.MysqlSql;
import dev.tidemark.source.mysql.MysqlTable;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** One change log and its three triggers, which live in the database of the table that they watch. */
record MysqlLogName(String schema, String name) {
    static final String PREFIX = "tidemark_log_";
    static final List<String> EVENTS = List.of("INSERT", "UPDATE", "DELETE");

    String tableName() {
        return PREFIX + name;
    }

    String table() {
        return qualified(tableName());
    }

    String triggerName(String event) {
        return "tidemark_" + name + "_" + event.toLowerCase(Locale.ROOT);
    }

    String trigger(String event) {
        return qualified(triggerName(event));
    }

    /** A FROM item and condition for one trigger, which the server shows only to a user with the TRIGGER privilege. */
    String triggerInCatalogue(MysqlTable table, String event) {
        return "information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = %s AND EVENT_OBJECT_TABLE = %s AND TRIGGER_NAME = %s"
                .formatted(
                        MysqlSql.text(table.schema()), MysqlSql.text(table.name()), MysqlSql.text(triggerName(event)));
    }

    /** Triggers go first, so that no writer finds the log gone. */
    List<String> removal() {
        return Stream.concat(
                        EVENTS.stream().map(event -> "DROP TRIGGER IF EXISTS " + trigger(event)),
                        Stream.of("DROP TABLE IF EXISTS " + table()))
                .toList();
    }

    private String qualified(String object) {
        return new MysqlTable(schema, object, "").sql();
    }
}
