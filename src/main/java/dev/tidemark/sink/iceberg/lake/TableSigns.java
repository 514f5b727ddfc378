package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.input.Durations;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Ancestry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Records in the lake which installations are using a table. A copy of a state database knows the same targets as its
 * original, and only these signs tell it whether the original is alive, and what that has committed since.
 */
public final class TableSigns {
    private static final String SUFFIX = ".json";

    private final Lake lake;
    private final TableIdentifier table;
    private final Ancestry own;
    private final Duration silence;
    private final Clock clock;
    private final Map<String, Sign> signs = new HashMap<>();

    /** @param committedAt when the table's metadata at that location was written, in milliseconds */
    public record Sign(
            Ancestry ancestry, Instant seenAt, @Nullable String metadataLocation, long committedAt) {}

    /** Reads the signs. */
    public TableSigns(Lake lake, TableIdentifier table, Ancestry own, Duration silence, Clock clock) {
        this.lake = lake;
        this.table = table;
        this.own = own;
        this.silence = silence;
        this.clock = clock;
        for (org.apache.iceberg.io.FileInfo file : lake.io().listPrefix(lake.signsLocation(table))) {
            if (file.location().endsWith(SUFFIX)) {
                try (InputStream in = lake.io().newInputFile(file.location()).newStream()) {
                    Sign sign = Json.MAPPER.readValue(in.readAllBytes(), Sign.class);
                    signs.put(sign.ancestry().installation(), sign);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }

    /** Refuses to go on if the table belongs to a living relative. */
    public void claim() {
        if (mustYield()) {
            throw ProblemCode.CONFLICT.because(
                    "This state database is a restored or cloned copy, and an installation of the same origin is still using "
                            + table + " in '" + lake.name() + "'. This one takes over once that has been silent for "
                            + Durations.format(silence) + ".");
        }
    }

    /** A copied catalog stands still at the time of the copy, while the table may have moved on. */
    public void followRelatives() {
        Sign ours = signs.get(own.installation());
        Sign newest = signs.values().stream()
                .filter(sign -> isRelative(sign.ancestry().installation()))
                .max(Comparator.comparingLong(Sign::committedAt))
                .orElse(null);
        if (lake.catalog() instanceof StateCatalog catalog
                && newest != null
                && newest.metadataLocation() != null
                && (ours == null || newest.committedAt() > ours.committedAt())
                && lake.io().newInputFile(newest.metadataLocation()).exists()) {
            catalog.adopt(table, newest.metadataLocation());
            write(new Sign(own, clock.instant(), newest.metadataLocation(), newest.committedAt()));
        }
    }

    /** Whether the installation is the original of this one, a copy of it, or another copy of its original. */
    public boolean isRelative(String installation) {
        Sign sign = signs.get(installation);
        return !installation.equals(own.installation())
                && (own.descendsFrom(installation) || (sign != null && own.isRelatedTo(sign.ancestry())));
    }

    public boolean hasLivingRelative() {
        return living().anyMatch(sign -> isRelative(sign.ancestry().installation()));
    }

    /** Shows that this installation is alive, and which metadata it knows. */
    public void show(TableMetadata metadata) {
        Sign ours = signs.get(own.installation());
        if (ours == null || isDue(ours) || !metadata.metadataFileLocation().equals(ours.metadataLocation())) {
            write(new Sign(own, clock.instant(), metadata.metadataFileLocation(), metadata.lastUpdatedMillis()));
        }
    }

    /** Keeps this installation's sign from falling silent. */
    public void renew() {
        Sign ours = signs.get(own.installation());
        if (ours != null && isDue(ours) && !mustYield()) {
            write(new Sign(own, clock.instant(), ours.metadataLocation(), ours.committedAt()));
        }
    }

    public void write(Sign sign) {
        String installation = sign.ancestry().installation();
        try (OutputStream out = lake.io()
                .newOutputFile(lake.signsLocation(table) + installation + SUFFIX)
                .createOrOverwrite()) {
            out.write(Json.MAPPER.writeValueAsBytes(sign));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        signs.put(installation, sign);
    }

    private boolean mustYield() {
        boolean incumbent =
                living().anyMatch(sign -> sign.ancestry().installation().equals(own.installation()));
        return living().anyMatch(sign -> own.yieldsTo(sign.ancestry(), incumbent));
    }

    private boolean isDue(Sign sign) {
        return sign.seenAt().plus(silence.dividedBy(4)).isBefore(clock.instant());
    }

    private Stream<Sign> living() {
        return signs.values().stream()
                .filter(sign -> sign.seenAt().plus(silence).isAfter(clock.instant()));
    }
}
