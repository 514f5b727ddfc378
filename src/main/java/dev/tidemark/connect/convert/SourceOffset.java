package dev.tidemark.connect.convert;

import dev.tidemark.connect.client.RemoteRun;
import dev.tidemark.connect.client.RemoteSubscription;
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
public record SourceOffset(long run, long pack, long record, boolean last, long created) {
    public static final String RUN_NUMBER_REUSED =
            "the service has given a run's number out again, as after its state database was restored unnoticed";
    public static final String HOW_TO_RESET = "To load everything again, stop the connector, reset its offsets"
            + " (DELETE /connectors/{name}/offsets) and resume it.";

    private static final Set<String> FIELDS = Set.of("run", "package", "record", "last", "created");
    private static final Comparator<SourceOffset> ORDER = Comparator.comparingLong(SourceOffset::run)
            .thenComparingLong(SourceOffset::pack)
            .thenComparingLong(SourceOffset::record);

    public static SourceOffset startOf(long run) {
        return new SourceOffset(run, 1, 0, false, 0);
    }

    public static SourceOffset of(Map<String, ?> stored) {
        if (!FIELDS.containsAll(stored.keySet())) {
            throw malformed();
        }
        return new SourceOffset(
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

    public Map<String, Object> toMap() {
        return last
                ? Map.of("run", run, "package", pack, "record", record, "last", true, "created", created)
                : Map.of("run", run, "package", pack, "record", record, "created", created);
    }

    public SourceOffset next(boolean endsRun) {
        return new SourceOffset(run, pack, record + 1, endsRun, created);
    }

    public SourceOffset previous() {
        return new SourceOffset(run, pack, record - 1, false, created);
    }

    public SourceOffset nextPackage() {
        return new SourceOffset(run, pack + 1, 0, false, created);
    }

    /** Binds this place to the run that has its number now. */
    public SourceOffset in(RemoteRun found) {
        return new SourceOffset(run, pack, record, last, found.createdAt().toEpochMilli());
    }

    public boolean isAfter(SourceOffset other) {
        return ORDER.compare(this, other) > 0;
    }

    /** Gives the run of this offset, having made sure that the service can go on behind it. */
    public RemoteRun locate(RemoteSubscription subscription) {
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

    public ConnectException unusable(RemoteSubscription subscription, String reason) {
        return new ConnectException(
                "%s cannot go on behind offset %s: %s. %s".formatted(subscription, this, reason, HOW_TO_RESET));
    }

    /** Spells the offset as the API's {@code after} does. */
    @Override
    public String toString() {
        return run + ":" + pack + ":" + record;
    }
}
