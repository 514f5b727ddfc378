package dev.tidemark.definition.subscription;

import dev.tidemark.capture.CaptureMaintenance;
import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Position;
import dev.tidemark.input.Durations;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.RowSchema;
import io.swagger.v3.oas.annotations.media.Schema;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.hibernate.annotations.DynamicUpdate;
import org.jspecify.annotations.Nullable;

/**
 * One reader's position in one entity. Whoever changes it, or starts or ends one of its runs, locks it first with
 * {@link Subscriptions#lock}.
 */
@Entity
@DynamicUpdate
public class Subscription {
    private static final String STAMP_FIELD = "_changed_at";

    @Schema(name = "SubscriptionStatus")
    public enum Status {
        PREPARING,
        ACTIVE,
        PAUSED,
        NEEDS_REINIT,
        DROPPING
    }

    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private long id;

    private String entity;
    private String subscriber;
    private String settingsJson;
    private long retentionSeconds;
    private boolean stampsChanges;
    private @Nullable Instant nextRunAt;
    private boolean paused;
    private boolean dropping;
    private @Nullable String waitingFor;
    private @Nullable String reinitReason;

    /** False until the initial load is complete, even where a start pointer gives a position. */
    private boolean initialized;

    /** Counts reinits, so that a verdict on an earlier position can be told and ignored. */
    private int generation;

    private @Nullable String pointer;
    private @Nullable String pointerState;
    private @Nullable String repeatPointer;
    private @Nullable String repeatState;
    private @Nullable Instant repeatSetAt;

    /** The columns that the reader last got. */
    private @Nullable String columnsJson;

    private long expiredThrough;

    @SuppressWarnings("UnusedVariable") // The monitor reads it with SQL.
    private @Nullable Long logRows;

    @SuppressWarnings("UnusedVariable")
    private @Nullable Long logBytes;

    private @Nullable Instant lastSuccessAt;
    private Instant createdAt;

    protected Subscription() {}

    /** @param earlierRuns how many runs dropped subscriptions of this name had */
    public Subscription(SubscriptionId name, Settings settings, long earlierRuns, Instant now) {
        entity = name.entity();
        subscriber = name.subscriber();
        settingsJson = Json.write(settings);
        retentionSeconds = Durations.parse(settings.retention()).toSeconds();
        nextRunAt = firing(settings, now);
        expiredThrough = earlierRuns;
        createdAt = now;
    }

    public void configure(Settings settings, Instant now) {
        if (!Objects.equals(settings.schedule(), settings().schedule())) {
            nextRunAt = firing(settings, now);
        }
        settingsJson = Json.write(settings);
        retentionSeconds = Durations.parse(settings.retention()).toSeconds();
    }

    /** Makes rows carry their change time, for a target that needs it, even where the settings name no field. */
    public void stampChanges(boolean always) {
        stampsChanges = always;
    }

    /** Moves the pointer. After a run with rows, the pointer before it becomes the repeat pointer. */
    public void advanceTo(Position next, boolean hadRows, Instant now) {
        if (hadRows) {
            repeatPointer = pointer;
            repeatState = pointerState;
            repeatSetAt = now;
        }
        pointer = next.pointer();
        pointerState = next.state();
        initialized = true;
    }

    /** Forgets both pointers, so that the next run is an initial load. */
    public void startOver(@Nullable Position start) {
        pointer = start == null ? null : start.pointer();
        pointerState = start == null ? null : start.state();
        repeatPointer = null;
        repeatState = null;
        repeatSetAt = null;
        reinitReason = null;
        initialized = false;
        generation++;
    }

    public void succeeded(Instant now) {
        lastSuccessAt = now;
    }

    public void delivered(List<Column> columns) {
        columnsJson = Json.write(columns);
    }

    public void waitFor(@Nullable String reason) {
        waitingFor = reason;
    }

    public void needReinit(String reason) {
        if (reinitReason == null) {
            reinitReason = reason;
        }
    }

    public void pause() {
        paused = true;
    }

    public void resume() {
        paused = false;
    }

    public void beginDrop() {
        dropping = true;
        nextRunAt = null;
    }

    public void expireThrough(long run) {
        expiredThrough = Math.max(expiredThrough, run);
    }

    public void measured(CaptureMaintenance.Footprint footprint) {
        logRows = footprint.logRows();
        logBytes = footprint.logBytes();
    }

    /** Takes the firing that is due, if one is, and sets the next. */
    public boolean fire(Instant now) {
        if (nextRunAt == null || nextRunAt.isAfter(now)) {
            return false;
        }
        // Counted from the due time, so that an interval does not drift by the scheduler's delay.
        Instant next = firing(settings(), nextRunAt);
        nextRunAt = next != null && next.isAfter(now) ? next : firing(settings(), now);
        return true;
    }

    public void requireNotDropping() {
        if (dropping) {
            throw ProblemCode.SUBSCRIPTION_DROPPING.because("The subscription " + name()
                    + " is being dropped, and waits for its source. Ask again once GET answers 404.");
        }
    }

    public void requireTrusted() {
        requireNotDropping();
        if (reinitReason != null) {
            throw ProblemCode.NEEDS_REINIT.because(reinitReason + " POST " + name().path() + "/reinit starts over.");
        }
    }

    public void requireRunnable() {
        requireTrusted();
        if (paused) {
            throw ProblemCode.SUBSCRIPTION_PAUSED.because(
                    "The subscription is paused. POST " + name().path() + "/resume.");
        }
    }

    public Status status() {
        if (dropping) {
            return Status.DROPPING;
        }
        if (reinitReason != null) {
            return Status.NEEDS_REINIT;
        }
        if (paused) {
            return Status.PAUSED;
        }
        return waitingFor != null ? Status.PREPARING : Status.ACTIVE;
    }

    public @Nullable String statusReason() {
        return switch (status()) {
            case NEEDS_REINIT -> reinitReason;
            case PREPARING, DROPPING -> waitingFor;
            case ACTIVE, PAUSED -> null;
        };
    }

    /** Null until the initial load is complete. */
    public @Nullable Position position() {
        return initialized ? positionOf(pointer, pointerState) : null;
    }

    public @Nullable Position repeatPosition() {
        return positionOf(repeatPointer, repeatState);
    }

    /** The oldest position that a run may still ask for: the repeat pointer's claim ends with the retention. */
    public @Nullable Position oldestNeeded(Instant now) {
        boolean repeatable =
                repeatPointer != null && repeatSetAt != null && now.isBefore(repeatSetAt.plus(retention()));
        return repeatable ? repeatPosition() : position();
    }

    public RowSchema schemaOf(CapturedEntity captured, List<Column> columns) {
        Settings settings = settings();
        String changeTime =
                settings.changeTimeField() == null && stampsChanges ? STAMP_FIELD : settings.changeTimeField();
        RowSchema.requireDistinctFields(columns, settings.operationField(), changeTime);
        return new RowSchema(
                captured.source().vendor(), columns, captured.key(), settings.operationField(), changeTime);
    }

    public Optional<List<Column>> deliveredColumns() {
        return Optional.ofNullable(columnsJson).map(json -> Json.readList(json, Column.class));
    }

    public long id() {
        return id;
    }

    public SubscriptionId name() {
        return new SubscriptionId(entity, subscriber);
    }

    public Settings settings() {
        return Json.read(settingsJson, Settings.class);
    }

    public Duration retention() {
        return Duration.ofSeconds(retentionSeconds);
    }

    public int generation() {
        return generation;
    }

    public @Nullable String pointer() {
        return pointer;
    }

    public @Nullable String repeatPointer() {
        return repeatPointer;
    }

    /** The newest run whose rows are gone, by retention or with an earlier subscription of this name. */
    public long expiredThrough() {
        return expiredThrough;
    }

    public @Nullable Instant nextRunAt() {
        return nextRunAt;
    }

    public @Nullable Instant lastSuccessAt() {
        return lastSuccessAt;
    }

    public Instant createdAt() {
        return createdAt;
    }

    private static @Nullable Position positionOf(@Nullable String pointer, @Nullable String state) {
        return pointer == null || state == null ? null : new Position(pointer, state);
    }

    private static @Nullable Instant firing(Settings settings, Instant after) {
        return settings.schedule() == null ? null : settings.schedule().next(after);
    }
}
