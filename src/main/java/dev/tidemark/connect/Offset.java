package dev.tidemark.connect;

import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The place of a record in a subscription. Record 0 lies before a package's first.
 *
 * @param last whether the record ends its run, which the service cannot tell once the run has expired
 * @param created when the run was made, in epoch milliseconds, or 0 if unknown. It tells the run from a later one of
 *     the same number
 */
record Offset(long run, long pack, long record, boolean last, long created) {
    static final String RUN_NUMBER_REUSED =
            "the service has given a run's number out again, as after its state database was restored";
    static final String HOW_TO_RESET = "To load everything again, stop the connector, reset its offsets"
            + " (DELETE /connectors/{name}/offsets) and resume it.";

    private static final Set<String> FIELDS = Set.of("run", "package", "record", "last", "created");
    private static final Comparator<Offset> ORDER = Comparator.comparingLong(Offset::run)
            .thenComparingLong(Offset::pack)
            .thenComparingLong(Offset::record);

    static Offset startOf(long run) {
        return new Offset(run, 1, 0, false, 0);
    }

    static Offset of(Map<String, ?> stored) {
        if (!FIELDS.containsAll(stored.keySet())) {
            throw malformed();
        }
        return new Offset(
                number(stored.get("run"), 1),
                number(stored.get("package"), 1),
                number(stored.get("record"), 0),
                Boolean.parseBoolean(String.valueOf(stored.get("last"))),
                stored.containsKey("created") ? number(stored.get("created"), 0) : 0);
    }

    private static long number(@Nullable Object value, long least) {
        String text = String.valueOf(value);
        if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) < least) {
            throw malformed();
        }
        return Long.parseLong(text);
    }

    private static ConnectException malformed() {
        return new ConnectException("An offset looks like {\"run\":7,\"package\":3,\"record\":120}. Runs and packages"
                + " count from 1, and record 0 is the start of a package.");
    }

    Map<String, Object> toMap() {
        return last
                ? Map.of("run", run, "package", pack, "record", record, "last", true, "created", created)
                : Map.of("run", run, "package", pack, "record", record, "created", created);
    }

    Offset next(boolean endsRun) {
        return new Offset(run, pack, record + 1, endsRun, created);
    }

    Offset nextPackage() {
        return new Offset(run, pack + 1, 0, false, created);
    }

    /** The same place, bound to the run that has this number now. */
    Offset in(RemoteRun found) {
        return new Offset(run, pack, record, last, found.createdAt().toEpochMilli());
    }

    boolean isAfter(Offset other) {
        return ORDER.compare(this, other) > 0;
    }

    /** Gives the run of this offset, having made sure that the service can go on behind it. */
    RemoteRun locate(RemoteSubscription subscription) {
        RemoteRun found = subscription
                .findRun(run)
                .filter(RemoteRun::isComplete)
                .orElseThrow(() -> unusable(subscription, "the service has no complete run " + run));
        if (created != 0 && !equals(in(found))) {
            throw unusable(
                    subscription, "'created' is another run's. Either the offset was edited, or " + RUN_NUMBER_REUSED);
        }
        if (found.expired()) {
            if (last) {
                return found;
            }
            throw unusable(subscription, "run " + run + " has expired");
        }
        long rows = subscription
                .rowsOfPackage(run, pack)
                .orElseThrow(() -> unusable(subscription, "the run has " + found.packages() + " packages"));
        if (record > rows) {
            throw unusable(subscription, "the package has " + rows + " records");
        }
        if (last && (pack != found.packages() || record != rows)) {
            throw unusable(subscription, "it is not the last of its run");
        }
        return found;
    }

    ConnectException unusable(RemoteSubscription subscription, String reason) {
        return new ConnectException(
                "%s cannot go on behind offset %s: %s. %s".formatted(subscription, this, reason, HOW_TO_RESET));
    }

    /** As the API's {@code after} spells it. */
    @Override
    public String toString() {
        return run + ":" + pack + ":" + record;
    }
}
