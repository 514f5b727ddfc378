package dev.tidemark.source.postgres;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.ColumnType;
import dev.tidemark.source.jdbc.JdbcSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** A SQL_ASCII database stores any bytes as text, and refuses to send those that are no UTF-8, without saying where. */
final class InvalidText {
    /** In such a database each byte is one character. */
    private static final String UTF_8 =
            "^([\\x01-\\x7f]|[\\xc2-\\xdf]~|\\xe0[\\xa0-\\xbf]~|\\xed[\\x80-\\x9f]~|[\\xe1-\\xec\\xee\\xef]~~"
                    + "|\\xf0[\\x90-\\xbf]~~|[\\xf1-\\xf3]~~~|\\xf4[\\x80-\\x8f]~~)*$";

    private InvalidText() {}

    /** Runs the failed query again to find the column. Empty if the failure has another cause. */
    static Optional<Problem> explain(JdbcSession session, SQLException failure, String query, List<Column> columns) {
        if (!"22021".equals(failure.getSQLState()) || session.isAborted()) {
            return Optional.empty();
        }
        StringJoiner names = new StringJoiner(", ");
        StringBuilder firstInvalid = new StringBuilder("CASE WHEN false THEN 0");
        for (int i = 0; i < columns.size(); i++) {
            names.add("c" + i);
            if (columns.get(i).type() == ColumnType.TEXT) {
                firstInvalid
                        .append(" WHEN ")
                        .append(isInvalid("c" + i))
                        .append(" THEN ")
                        .append(i);
            }
        }
        String probe = "SELECT * FROM (SELECT " + firstInvalid + " END FROM (" + query + ") selected(" + names
                + ")) found(n) WHERE n IS NOT NULL AND getdatabaseencoding() = 'SQL_ASCII' LIMIT 1";
        try (Statement statement = session.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(CopyStream.UNDO);
            ResultSet found = statement.executeQuery(probe);
            return found.next() ? Optional.of(in(columns.get(found.getInt(1)).name())) : Optional.empty();
        } catch (SQLException e) {
            return Optional.empty();
        }
    }

    private static Problem in(String column) {
        String name = PostgresSql.identifier(column);
        return ProblemCode.SOURCE_ERROR.because("The column '" + column + "' holds bytes that are not UTF-8, which a"
                + " SQL_ASCII database allows. Find the rows with WHERE " + isInvalid(name) + ". If they are Latin-1,"
                + " replace their value, in the table or in the entity's query, with convert_from(convert(convert_to("
                + name + ", 'SQL_ASCII'), 'LATIN1', 'UTF8'), 'SQL_ASCII').");
    }

    private static String isInvalid(String value) {
        return "concat(" + value + ") !~ '" + UTF_8.replace("~", "[\\x80-\\xbf]") + "'";
    }
}
