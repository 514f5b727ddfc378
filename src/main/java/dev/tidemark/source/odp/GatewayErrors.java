package dev.tidemark.source.odp;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;

/** A Gateway's failures as problems. SAP's messages may quote values, so only their codes are passed on. */
record GatewayErrors(String connection) {
    /** Another read is open, or the token is invalid: SAP says both with the same words. */
    static final String BUSY_OR_INVALID_TOKEN = "RSODP_ODATA/013";

    static final String PACKAGE_NOT_READY = "RSODP_ODATA/012";

    private static final String NO_SUCH_SERVICE = "/IWFND/MED/170";
    private static final String CODE_FIELD = "sapCode";
    private static final Pattern CODE =
            Pattern.compile("(?:\"code\"\\s*:\\s*\"|<(?:\\w+:)?code>|(?=RSODP_ODATA/))([\\w/]{1,40}/\\d{3})");

    static boolean hasCode(Problem problem, String sapCode) {
        return sapCode.equals(problem.fields().get(CODE_FIELD));
    }

    /** Whether the Gateway itself gave this answer, and not a proxy or the network. */
    static boolean isSapsOwn(Problem problem) {
        return problem.fields().containsKey(CODE_FIELD);
    }

    /** @param body JSON, XML or text */
    Problem refused(String service, int status, String body) {
        Matcher found = CODE.matcher(body.replace("\\/", "/"));
        String code = found.find() ? found.group(1) : "";
        String answer = "SAP '" + connection + "' answered HTTP " + (status + " " + code).strip();
        Problem problem = explain(service, status, code, answer);
        return code.isEmpty() ? problem : problem.with(CODE_FIELD, code);
    }

    private Problem explain(String service, int status, String code, String answer) {
        if (code.equals(BUSY_OR_INVALID_TOKEN)) {
            return ProblemCode.SOURCE_UNAVAILABLE.because(
                    answer + ": another read of " + service + " is open. Try again later, or close it in ODQMON.");
        }
        if (code.equals(PACKAGE_NOT_READY)) {
            return ProblemCode.SOURCE_UNAVAILABLE.because(
                    answer + ": the package is not ready. Try again later, and check the extraction job in ODQMON.");
        }
        if (status == 404 || code.equals(NO_SUCH_SERVICE)) {
            return ProblemCode.INVALID_DEFINITION.because(answer + " for the service " + service
                    + ". Check its name, and that it is active in /IWFND/MAINT_SERVICE.");
        }
        if (status == 401) {
            // Not retryable: each attempt with a wrong password brings the user closer to being locked.
            return ProblemCode.SOURCE_ERROR.because(answer + ": the login was refused. Check the username, password"
                    + " and sap-client under tidemark.connections." + connection
                    + ", and that the user is not locked.");
        }
        if (status == 403) {
            return ProblemCode.MISSING_PRIVILEGE.because(
                    answer + ": the user may not read " + service + ". SU53 shows the authorization that it lacks.");
        }
        if (status / 100 == 3) {
            return ProblemCode.SOURCE_ERROR.because(answer + ", a redirect, which Tidemark does not follow. Set"
                    + " tidemark.connections." + connection + ".url to an address that takes a Basic login.");
        }
        if (status >= 500 || status == 202 || status == 408 || status == 429) {
            return ProblemCode.SOURCE_UNAVAILABLE.because(answer + ". Try again; if pages take too long, lower"
                    + " tidemark.odp.page-size. /IWFND/ERROR_LOG has SAP's reason.");
        }
        return ProblemCode.SOURCE_ERROR.because(answer + " for " + service + ". /IWFND/ERROR_LOG has SAP's reason.");
    }

    Problem broken(Exception failure) {
        if (failure instanceof StreamConstraintsException) {
            return rowTooLarge();
        }
        if (failure instanceof StreamReadException && !(failure instanceof UnexpectedEndOfInputException)) {
            return unexpected("is not JSON, perhaps a logon page");
        }
        if (failure instanceof SSLHandshakeException || failure instanceof SSLPeerUnverifiedException) {
            return ProblemCode.SOURCE_UNAVAILABLE.because("TLS to SAP '" + connection + "' failed. Check that its"
                    + " certificate names this host, and that Java's trust store holds its issuer.");
        }
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        String what = "broke off its answer";
        if (cause instanceof ConnectException || cause instanceof UnknownHostException) {
            what = "cannot be reached";
        } else if (cause instanceof InterruptedIOException) {
            what = "did not answer in time";
        }
        return ProblemCode.SOURCE_UNAVAILABLE.because("SAP '" + connection + "' " + what + ". Try again later.");
    }

    Problem rowTooLarge() {
        return ProblemCode.TOO_LARGE.because(
                "A row from SAP '" + connection + "' is larger than tidemark.source.max-row-size. Raise it.");
    }

    Problem unexpected(String fault) {
        return ProblemCode.SOURCE_ERROR.because("The answer of SAP '" + connection + "' " + fault
                + ". Check that the URL leads to an OData V2 service of the Gateway.");
    }
}
