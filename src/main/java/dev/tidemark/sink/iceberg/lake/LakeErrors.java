package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.problem.Failures;
import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Explains the failures of a lake's storage and catalog. Their own messages may hold secrets, and are not passed on. */
final class LakeErrors {
    private LakeErrors() {}

    static Problem translate(String lake, RuntimeException failure) {
        List<Throwable> causes = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                .toList();
        for (Throwable cause : causes) {
            if (cause instanceof Problem || cause instanceof SQLException) {
                return Failures.explain(failure);
            }
        }
        return causes.stream()
                .map(cause -> known("'" + lake + "'", cause))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> Failures.explain(failure));
    }

    private static @Nullable Problem known(String lake, Throwable cause) {
        if (cause instanceof AwsServiceException answer) {
            return ofBucket(lake, answer);
        }
        if (cause instanceof SdkException) {
            String message = String.valueOf(cause.getMessage());
            return message.startsWith("Unable to load")
                    ? ProblemCode.TARGET_ERROR.because(
                            "The connection " + lake + " lacks S3's "
                                    + (message.startsWith("Unable to load region")
                                            ? "region. Set its region."
                                            : "credentials. Set its username and password, or give them as the AWS SDK expects."))
                    : ProblemCode.TARGET_UNAVAILABLE.because(
                            "The S3 server of " + lake + " does not answer. Check its endpoint.");
        }
        if (cause instanceof NotAuthorizedException || cause instanceof ForbiddenException) {
            return ProblemCode.TARGET_ERROR.because("The catalog of " + lake
                    + " refuses us. Check its catalog-properties, and what they may do there.");
        }
        if (cause instanceof RESTException || cause instanceof CommitStateUnknownException) {
            return ProblemCode.TARGET_UNAVAILABLE.because("The catalog of " + lake + " does not answer, or has failed ("
                    + cause.getClass().getSimpleName() + "). Check its catalog-url.");
        }
        if (cause instanceof NotFoundException && !(cause instanceof CatalogFileIO.ReadFailure)) {
            return ProblemCode.TARGET_ERROR.because("A file of the table is missing in " + lake
                    + ". Restore it, or remove the table's whole folder to have the table built again.");
        }
        if (cause instanceof IOException) {
            String reason = cause instanceof FileSystemException || cause instanceof FileNotFoundException
                    ? cause.getMessage()
                    : cause.getClass().getSimpleName();
            return ProblemCode.TARGET_UNAVAILABLE.because("The storage of " + lake + " cannot be read or written ("
                    + reason + "). Check its space and permissions.");
        }
        return null;
    }

    private static Problem ofBucket(String lake, AwsServiceException answer) {
        String code = answer.awsErrorDetails() == null
                ? null
                : answer.awsErrorDetails().errorCode();
        String said = " (" + (code == null ? answer.statusCode() : code) + ")";
        if ("NoSuchBucket".equals(code)) {
            return ProblemCode.TARGET_ERROR.because(
                    "The bucket of " + lake + " does not exist. Create it, or correct the url.");
        }
        if (answer.statusCode() >= 500 || answer.isThrottlingException()) {
            return ProblemCode.TARGET_UNAVAILABLE.because("The S3 server of " + lake + " has failed" + said + ".");
        }
        return ProblemCode.TARGET_ERROR.because("The bucket of " + lake + " refuses us" + said
                + ". Check the region and the credentials, which must list, get, put and delete objects.");
    }
}
