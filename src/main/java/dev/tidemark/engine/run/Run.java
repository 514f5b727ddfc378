package dev.tidemark.engine.run;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.RunType;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.rows.RowSchema;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.hibernate.annotations.DynamicUpdate;
import org.jspecify.annotations.Nullable;

/** One extraction. Its last stored package is its checkpoint. */
@Entity
@DynamicUpdate
public class Run {
    @Id
    @GeneratedValue(strategy = GenerationType.IDENTITY)
    private long id;

    private String entity;
    private String subscriber;
    private long number;

    @Enumerated(EnumType.STRING)
    private RunType type;

    @Enumerated(EnumType.STRING)
    private RunStatus status = RunStatus.PREPARING;

    private String requestJson;
    private int attempt = 1;
    private boolean resumable = true;

    /** Until then, a delta that finds nothing looks again. */
    private @Nullable Instant waitUntil;

    private @Nullable String waitingFor;
    private @Nullable String memo;
    private @Nullable String planJson;
    private @Nullable String schemaJson;
    private @Nullable String pointer;
    private boolean replaces;

    @Column(name = "row_count")
    private long rows;

    private long deletes;
    private int packages;
    private long bytes;
    private @Nullable Long estimatedRows;
    private @Nullable String errorJson;
    private Instant createdAt;
    private @Nullable Instant startedAt;
    private @Nullable Instant endedAt;
    private @Nullable Instant confirmedAt;
    private boolean expired;

    /** Why the run is a load that nobody asked for. */
    private @Nullable String healed;

    private boolean scheduled;

    /** Set by {@link EmptyRuns} where this record also stands for the empty runs from that number on. */
    @Column(insertable = false, updatable = false)
    private @Nullable Long firstNumber;

    protected Run() {}

    public Run(
            SubscriptionId subscription,
            long number,
            RunType type,
            RunRequest request,
            @Nullable Instant waitUntil,
            Instant now) {
        entity = subscription.entity();
        subscriber = subscription.subscriber();
        this.number = number;
        this.type = type;
        requestJson = Json.write(request);
        this.waitUntil = waitUntil;
        createdAt = now;
    }

    public boolean isHeldBy(RunLease lease) {
        return status.isLive() && attempt == lease.attempt();
    }

    /** A run with no package is simply planned again. */
    public boolean canResume() {
        return packages == 0 || resumable;
    }

    /** Begins the next attempt, which makes every earlier lease lapse. */
    public void resume() {
        attempt++;
        status = packages == 0 ? RunStatus.PREPARING : RunStatus.RUNNING;
        errorJson = null;
        endedAt = null;
    }

    /** Turns a run that has stored nothing into another, under the same number. */
    public void restartAs(RunType next, @Nullable String healedBecause) {
        type = next;
        healed = healedBecause;
        status = RunStatus.PREPARING;
        planJson = null;
        memo = null;
    }

    public void markScheduled() {
        scheduled = true;
    }

    public boolean isScheduled() {
        return scheduled;
    }

    /** For a complete run whose rows cannot be read. */
    public void giveUp(Problem reason, Instant now) {
        errorJson = Json.write(RunError.of(reason));
        confirm(now);
    }

    boolean standsFor(long other) {
        return other <= number && other >= Objects.requireNonNullElse(firstNumber, number);
    }

    public void waitFor(@Nullable String reason, @Nullable String captureMemo) {
        status = RunStatus.PREPARING;
        waitingFor = reason;
        memo = captureMemo;
    }

    public void waitForChangesUntil(@Nullable Instant deadline) {
        waitUntil = deadline;
    }

    /** For a request that joins. None waits longer than it asked to, so those whose clients have gone never pile up. */
    public void waitNoLongerThan(@Nullable Instant deadline) {
        if (deadline == null || (waitUntil != null && deadline.isBefore(waitUntil))) {
            waitUntil = deadline;
        }
    }

    public boolean waitsForChanges(Instant now) {
        return type == RunType.DELTA && packages == 0 && waitUntil != null && now.isBefore(waitUntil);
    }

    public void begin(RunStart start) {
        status = RunStatus.RUNNING;
        waitingFor = null;
        planJson = Json.write(start.plan());
        schemaJson = Json.write(start.schema());
        replaces = start.replaces();
        resumable = start.resumable();
        estimatedRows = start.estimatedRows();
        startedAt = start.at();
    }

    /** A run that gives its reader nothing to do confirms itself. */
    public void complete(Plan plan, @Nullable String pointerLeft, Instant now) {
        end(RunStatus.COMPLETE, now);
        planJson = Json.write(plan);
        pointer = pointerLeft;
        if (!hasContent()) {
            confirmedAt = now;
        }
    }

    public void fail(Problem problem, Instant now) {
        end(RunStatus.FAILED, now);
        errorJson = Json.write(RunError.of(problem));
    }

    public void forbidResume() {
        resumable = false;
    }

    void cancel(Problem reason, Instant now) {
        end(RunStatus.CANCELLED, now);
        errorJson = Json.write(RunError.of(reason));
        expired = true;
    }

    public void confirm(Instant now) {
        if (confirmedAt == null) {
            confirmedAt = now;
        }
    }

    void unconfirm() {
        confirmedAt = null;
    }

    void expire() {
        expired = true;
    }

    public boolean hasContent() {
        return rows > 0 || replaces;
    }

    public long id() {
        return id;
    }

    public long number() {
        return number;
    }

    public RunStatus status() {
        return status;
    }

    public int packages() {
        return packages;
    }

    public @Nullable String memo() {
        return memo;
    }

    public RunRequest request() {
        return Json.read(requestJson, RunRequest.class);
    }

    public @Nullable Plan plan() {
        return planJson == null ? null : Json.read(planJson, Plan.class);
    }

    public RunLease lease() {
        return new RunLease(new SubscriptionId(entity, subscriber), id, number, attempt);
    }

    public RunView view() {
        return viewAs(number);
    }

    RunView viewAs(long shownNumber) {
        Plan plan = plan();
        return new RunView(
                id,
                entity,
                subscriber,
                shownNumber,
                type,
                status,
                waitingFor,
                replaces,
                healed,
                rows,
                deletes,
                packages,
                bytes,
                estimatedRows,
                plan == null ? null : new RunView.Range(plan.from(), plan.to()),
                pointer,
                plan == null ? null : plan.guard(),
                plan == null ? null : plan.holder(),
                plan != null && plan.heldBy() != null,
                schemaJson == null ? null : Json.read(schemaJson, RowSchema.class),
                plan == null ? List.of() : plan.warnings(),
                errorJson == null ? null : Json.read(errorJson, RunError.class),
                createdAt,
                startedAt,
                endedAt,
                confirmedAt,
                expired,
                resumable);
    }

    private void end(RunStatus outcome, Instant now) {
        status = outcome;
        waitingFor = null;
        endedAt = now;
    }
}
