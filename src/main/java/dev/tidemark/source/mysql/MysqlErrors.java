package dev.tidemark.source.mysql;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.SourceLimits;
import java.net.SocketTimeoutException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.mariadb.jdbc.export.MaxAllowedPacketException;

/** Turns the server's errors into problems. Its message is repeated only where that holds names and no values. */
record MysqlErrors(String connection) {
    /** No access to a database, a table, a column, a global right, a view's tables, a routine; the binary log's rule. */
    private static final Set<Integer> DENIALS = Set.of(1044, 1142, 1143, 1227, 1345, 1370, 1419);

    /** The driver tells a failed handshake only by its words. */
    private static final Pattern TLS = Pattern.compile("(?i)\\bssl|certificate|\\bPKIX");

    static boolean isDenial(SQLException failure) {
        return DENIALS.contains(failure.getErrorCode());
    }

    static boolean isAboutTls(SQLException failure) {
        return failure.getErrorCode() <= 0
                && TLS.matcher(String.valueOf(failure.getMessage())).find();
    }

    static boolean isLackOfTls(SQLException failure) {
        return isAboutTls(failure) && String.valueOf(failure.getMessage()).contains("ssl not enabled in the server");
    }

    Problem translate(SQLException failure) {
        String setting = "tidemark.connections." + connection;
        if (failure.getCause() instanceof MaxAllowedPacketException) {
            return ProblemCode.TOO_LARGE.because("A row of '" + connection + "' is larger than"
                    + " tidemark.source.max-row-size. Raise that, or leave the large column out.");
        }
        if (failure.getCause() instanceof SocketTimeoutException) {
            return unavailable(failure, SourceLimits.SILENT);
        }
        if (isDenial(failure)) {
            return ProblemCode.MISSING_PRIVILEGE.because("The user of '" + connection + "' lacks a privilege"
                    + quoted(failure) + ". Have its DBA grant it.");
        }
        return switch (failure.getErrorCode()) {
            case 1045, 1130, 1698 ->
                unavailable(failure, "refused the login. Check " + setting + ".username and .password.");
            case 1049 -> unavailable(failure, "has no such database. Check " + setting + ".url.");
            case 1040, 1203, 1226 -> unavailable(failure, "is out of connections. Try again shortly.");
            case 1205 -> unavailable(failure, "did not grant a lock in time. Try again when what holds it has ended.");
            case 1020, 1213, 1412 ->
                unavailable(failure, "ended the query over a conflict with another transaction. Try again.");
            case 1317, 1969, 3024 ->
                unavailable(
                        failure, "cancelled the query. If it happens again, raise the user's statement time limit.");
            case 1038 ->
                ProblemCode.SOURCE_ERROR.because(
                        "The source '" + connection + "' has too little memory to sort rows this"
                                + " large. Index the entity's key, or add sessionVariables=sort_buffer_size=67108864 to "
                                + setting + ".url.");
            case 1792 ->
                ProblemCode.INVALID_DEFINITION.because("Sources are read in a read-only transaction, but this writes"
                        + " or locks rows. Use a query that only reads.");
            case 1046, 1052, 1054, 1060, 1064, 1146, 1222, 1248, 1305, 1356 ->
                ProblemCode.INVALID_DEFINITION.because("The source '" + connection + "' refuses the statement"
                        + quoted(failure) + ". Correct the definition, or restore what it names.");
            case 1267, 1270, 1271, 1525, 3854, 3988 ->
                ProblemCode.INVALID_VALUE.because(
                        "A value or column cannot be compared with another (error " + failure.getErrorCode()
                                + "). Check the filters against their columns' types and character sets.");
            default -> byState(failure);
        };
    }

    private Problem byState(SQLException failure) {
        String state = Objects.requireNonNullElse(failure.getSQLState(), "08003");
        String url = "tidemark.connections." + connection + ".url";
        if (failure.getCause() instanceof IllegalArgumentException) {
            return ProblemCode.SOURCE_UNAVAILABLE.because("MariaDB's driver does not understand " + url
                    + ". Check its options: sslMode, for one, is disable, trust, verify-ca or verify-full.");
        }
        if (String.valueOf(failure.getMessage()).contains("RSA public key is not available")) {
            return unavailable(
                    failure,
                    "has no TLS, and its login needs its public key. Turn TLS on, or add"
                            + " serverRsaPublicKeyFile to " + url
                            + ", or allowPublicKeyRetrieval=true if you trust the network.");
        }
        if (isAboutTls(failure)) {
            return unavailable(
                    failure,
                    "has no TLS, or a certificate that is not trusted. Check sslMode and serverSslCert in " + url
                            + ".");
        }
        // The driver's own errors have no number. 70100 is a killed connection.
        if (failure.getErrorCode() <= 0 || state.startsWith("08") || state.equals("70100")) {
            return unavailable(failure, "does not answer, or ended the connection. Try again when it is back.");
        }
        return ProblemCode.SOURCE_ERROR.because("The source '" + connection + "' failed the statement with error "
                + failure.getErrorCode() + " (SQLSTATE " + state + "). Its message may quote data, so it is left out.");
    }

    private Problem unavailable(SQLException failure, String what) {
        return ProblemCode.SOURCE_UNAVAILABLE.because(
                "The source '" + connection + "' " + what + " (SQLSTATE " + failure.getSQLState() + ")");
    }

    private static String quoted(SQLException failure) {
        return ": " + String.valueOf(failure.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", "");
    }
}
