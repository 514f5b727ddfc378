package dev.tidemark.capture.pointer.watermark;

import dev.tidemark.problem.Problem;
import dev.tidemark.problem.ProblemCode;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;

/** Time zones as users and databases name them. */
public final class Zones {

    private Zones() {}

    /** A name of the tz database in any letter case, or an ISO offset. Not UTC+3, whose sign POSIX reads otherwise. */
    public static Optional<ZoneId> find(String typed) {
        String name = typed.strip();
        Optional<String> region = ZoneId.getAvailableZoneIds().stream()
                .filter(name::equalsIgnoreCase)
                .findFirst();
        try {
            return Optional.of(region.isPresent() ? ZoneId.of(region.get()) : ZoneOffset.of(name));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    /** The error for a server whose zone cannot be told. */
    public static Problem unknownOnServer(String name) {
        return ProblemCode.INVALID_DEFINITION.because("The pointer column stores no time zone, and the server's, '"
                + name + "', is no name of the tz database. Set delta.zone, like Europe/Berlin.");
    }
}
