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
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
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

    /** Who takes the runs and confirms them. */
    public enum Consumer {
        READER,
        TARGET,
        /** A target that keeps every row that it gets, so that a load would double them. */
        APPENDING_TARGET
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

    @Enumerated(EnumType.STRING)
    private Consumer consumer = Consumer.READER;

    /** Why the reader must be loaded again. It stays until that load is complete. */
    private @Nullable String reloadReason;

    /** Whether the next initial load gives all rows, whatever the init mode. */
    private boolean loadsAll;

    private Instant[] healedAt = {};

    @Embedded
    private Positions positions = new Positions();

    @Embedded
    private DeliveredColumns columns = new DeliveredColumns();

    @Embedded
    private Outcomes outcomes = new Outcomes();

    private long expiredThrough;

    @SuppressWarnings("UnusedVariable") // The monitor reads it with SQL.
    private @Nullable Long logRows;

    @SuppressWarnings("UnusedVariable")
    private @Nullable Long logBytes;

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
        wake(now);
    }

    public void configure(Settings settings, Instant now) {
        if (!Objects.equals(settings.schedule(), settings().schedule())) {
            nextRunAt = firing(settings, now);
        }
        settingsJson = Json.write(settings);
        retentionSeconds = Durations.parse(settings.retention()).toSeconds();
        wake(now);
    }

    /** Makes rows carry their change time, for a target that needs it, even where the settings name no field. */
    public void stampChanges(boolean always) {
        stampsChanges = always;
    }

    /** Starts over at a person's wish: the next run is an initial load, or with {@code loadAll} a load of all rows. */
    public void reinit(@Nullable Position start, boolean loadAll) {
        positions.startOver(start);
        reinitReason = null;
        reloadReason = null;
        healedAt = new Instant[0];
        loadsAll = loadAll;
    }

    /** Asks for a load that replaces the reader's copy. The position stays until a run takes this up. */
    public void reload(String reason) {
        if (reloadReason == null) {
            reloadReason = reason;
        }
    }

    public @Nullable String pendingReload() {
        return reloadReason;
    }

    /** Whether a reload is asked for and no run has begun it. */
    public boolean isReloadDue() {
        return reloadReason != null && positions.isInitialized();
    }

    public void loaded() {
        reloadReason = null;
        loadsAll = false;
    }

    public boolean loadsAll() {
        return loadsAll;
    }

    public List<Instant> healsSince(Instant start) {
        return Stream.of(healedAt).filter(start::isBefore).toList();
    }

    /** Counts a heal, and forgets those before {@code keepFrom}. */
    public void countHeal(Instant now, Instant keepFrom) {
        healedAt = Stream.concat(healsSince(keepFrom).stream(), Stream.of(now)).toArray(Instant[]::new);
    }

    public void consumedBy(Consumer next) {
        consumer = next;
    }

    public Consumer consumer() {
        return consumer;
    }

    /** A target confirms every run, so a reader beside it would never get a lost response again. */
    public void requireReader() {
        if (consumer != Consumer.READER) {
            throw ProblemCode.CONFLICT.because("The subscription " + name()
                    + " has a target, which takes and confirms its runs. Read under another subscriber name, or start a run for the target with POST "
                    + name().path() + "/runs.");
        }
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

    /** Whether its schedule is continuous, and a change should start a run now. A failed run waits for the next firing. */
    public boolean awaitsChanges() {
        return isContinuous() && isTrusted() && !paused && !outcomes.isFailing();
    }

    /** Makes a continuous schedule due. */
    public void wake(Instant now) {
        if (isContinuous()) {
            nextRunAt = now;
        }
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

    public boolean isTrusted() {
        return !dropping && reinitReason == null;
    }

    public void requireTrusted() {
        requireNotDropping();
        if (reinitReason != null) {
            throw ProblemCode.NEEDS_REINIT.because(stopMessage());
        }
    }

    public String stopMessage() {
        return reinitReason + " POST " + name().path() + "/reinit starts over.";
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

    public RowSchema schemaOf(CapturedEntity captured, List<Column> selected) {
        Settings settings = settings();
        String changeTime =
                settings.changeTimeField() == null && stampsChanges ? STAMP_FIELD : settings.changeTimeField();
        RowSchema.requireDistinctFields(selected, settings.operationField(), changeTime);
        return new RowSchema(
                        captured.source().vendor(), selected, captured.key(), settings.operationField(), changeTime)
                .with(settings.versions());
    }

    public Positions positions() {
        return positions;
    }

    public DeliveredColumns columns() {
        return columns;
    }

    public Outcomes outcomes() {
        return outcomes;
    }

    public boolean isPaused() {
        return paused;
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

    /** The newest run whose rows are gone, by retention or with an earlier subscription of this name. */
    public long expiredThrough() {
        return expiredThrough;
    }

    public @Nullable Instant nextRunAt() {
        return nextRunAt;
    }

    public Instant createdAt() {
        return createdAt;
    }

    private boolean isContinuous() {
        Schedule schedule = settings().schedule();
        return schedule != null && schedule.firesOnChange();
    }

    private static @Nullable Instant firing(Settings settings, Instant after) {
        return settings.schedule() == null ? null : settings.schedule().next(after);
    }
}
