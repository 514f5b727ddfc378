package dev.tidemark.support;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Rows as maps, lists, strings, booleans and decimals, so that what the service delivered can be compared with what
 * plain JDBC reads. It shares no code with the service's encoder.
 */
final class PlainRows {
    private static final Pattern NUMBER = Pattern.compile("-?[0-9.]+([eE][-+]?[0-9]+)?");
    private static final Pattern PADDED_FRACTION =
            Pattern.compile("(?<=\\d\\d:\\d\\d:\\d\\d)(?:\\.0+|(\\.\\d*[1-9])0+)(?=Z?$)");

    private PlainRows() {}

    static @Nullable Object of(JsonNode node) {
        if (node.isObject()) {
            Map<String, Object> row = new TreeMap<>();
            node.properties().forEach(field -> row.put(field.getKey(), of(field.getValue())));
            return row;
        }
        if (node.isArray()) {
            return node.values().stream().map(PlainRows::of).toList();
        }
        if (node.isNumber()) {
            return node.decimalValue().stripTrailingZeros();
        }
        if (node.isBoolean()) {
            return node.booleanValue();
        }
        return node.isNull() ? null : unpadded(node.asString());
    }

    static List<Object> of(Connection connection, String query) throws SQLException {
        String product = connection.getMetaData().getDatabaseProductName();
        boolean mysql = product.matches("MySQL|MariaDB");
        try (Statement statement = connection.createStatement()) {
            if (mysql || product.equals("PostgreSQL")) {
                statement.execute(mysql ? "SET time_zone = '+00:00'" : "SET TIME ZONE 'UTC'");
            }
            ResultSet result = statement.executeQuery(query);
            ResultSetMetaData columns = result.getMetaData();
            List<Object> rows = new ArrayList<>();
            while (result.next()) {
                Map<String, Object> row = new TreeMap<>();
                for (int column = 1; column <= columns.getColumnCount(); column++) {
                    row.put(columns.getColumnLabel(column), value(result, column, mysql));
                }
                rows.add(row);
            }
            return rows;
        }
    }

    private static @Nullable Object value(ResultSet result, int column, boolean mysql) throws SQLException {
        String text = result.getString(column);
        if (text == null) {
            return null;
        }
        String typeName = result.getMetaData().getColumnTypeName(column);
        return switch (result.getMetaData().getColumnType(column)) {
            case Types.BIT, Types.BOOLEAN -> typeName.equals("bool") ? result.getBoolean(column) : text;
            case Types.TINYINT,
                    Types.SMALLINT,
                    Types.INTEGER,
                    Types.BIGINT,
                    Types.NUMERIC,
                    Types.DECIMAL,
                    Types.REAL,
                    Types.FLOAT,
                    Types.DOUBLE -> NUMBER.matcher(text).matches() ? new BigDecimal(text).stripTrailingZeros() : text;
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                Base64.getEncoder().encodeToString(result.getBytes(column));
            // MySQL's TIMESTAMP has a zone, which it does not print.
            case Types.TIMESTAMP ->
                unpadded(text.replaceFirst(" ", "T").replaceFirst("\\+00$", "Z")
                        + (mysql && typeName.equals("TIMESTAMP") ? "Z" : ""));
            case Types.ARRAY -> elements(result.getArray(column).getResultSet());
            default -> unpadded(text);
        };
    }

    private static List<Object> elements(ResultSet array) throws SQLException {
        List<Object> elements = new ArrayList<>();
        while (array.next()) {
            elements.add(value(array, 2, false));
        }
        return elements;
    }

    /** Zeros at the end of a time's fraction mean nothing. */
    private static String unpadded(String text) {
        return PADDED_FRACTION.matcher(text).replaceFirst("$1");
    }
}
