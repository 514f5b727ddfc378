package dev.tidemark.run;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.RunType;
import dev.tidemark.input.Json;
import dev.tidemark.problem.Problem;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.subscription.SubscriptionId;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.List;
import org.hibernate.annotations.DynamicUpdate;
import org.jspecify.annotations.Nullable;

/** One extraction. Its last stored package is its checkpoint. */
@Entity
@DynamicUpdate
class Run {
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

    protected Run() {}

    Run(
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

    boolean isHeldBy(Claim claim) {
        return status.isLive() && attempt == claim.attempt();
    }

    /** A run with no package is simply planned again. */
    boolean canResume() {
        return packages == 0 || resumable;
    }

    /** Begins the next attempt, which makes every earlier claim lapse. */
    void resume() {
        attempt++;
        status = packages == 0 ? RunStatus.PREPARING : RunStatus.RUNNING;
        errorJson = null;
        endedAt = null;
    }

    void waitFor(@Nullable String reason, @Nullable String captureMemo) {
        status = RunStatus.PREPARING;
        waitingFor = reason;
        memo = captureMemo;
    }

    void waitForChangesUntil(@Nullable Instant deadline) {
        waitUntil = deadline;
    }

    /** For a request that joins. None waits longer than it asked to, so those whose clients have gone never pile up. */
    void waitNoLongerThan(@Nullable Instant deadline) {
        if (deadline == null || (waitUntil != null && deadline.isBefore(waitUntil))) {
            waitUntil = deadline;
        }
    }

    boolean waitsForChanges(Instant now) {
        return type == RunType.DELTA && packages == 0 && waitUntil != null && now.isBefore(waitUntil);
    }

    void begin(Start start) {
        status = RunStatus.RUNNING;
        waitingFor = null;
        planJson = Json.write(start.plan());
        schemaJson = Json.write(start.schema());
        replaces = start.replaces();
        resumable = start.resumable();
        estimatedRows = start.estimatedRows();
        startedAt = start.at();
    }

    void add(PackageTally tally) {
        packages++;
        rows += tally.rows();
        deletes += tally.deletes();
        bytes += tally.bytes();
    }

    /** A run that gives its reader nothing to do confirms itself. */
    void complete(Plan plan, @Nullable String pointerLeft, Instant now) {
        end(RunStatus.COMPLETE, now);
        planJson = Json.write(plan);
        pointer = pointerLeft;
        if (!hasContent()) {
            confirmedAt = now;
        }
    }

    void fail(Problem problem, Instant now) {
        end(RunStatus.FAILED, now);
        errorJson = Json.write(RunError.of(problem));
    }

    void forbidResume() {
        resumable = false;
    }

    void cancel(Problem reason, Instant now) {
        end(RunStatus.CANCELLED, now);
        errorJson = Json.write(RunError.of(reason));
        expired = true;
    }

    void confirm(Instant now) {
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

    boolean hasContent() {
        return rows > 0 || replaces;
    }

    long id() {
        return id;
    }

    long number() {
        return number;
    }

    RunStatus status() {
        return status;
    }

    int packages() {
        return packages;
    }

    @Nullable
    String memo() {
        return memo;
    }

    RunRequest request() {
        return Json.read(requestJson, RunRequest.class);
    }

    @Nullable
    Plan plan() {
        return planJson == null ? null : Json.read(planJson, Plan.class);
    }

    Claim claim() {
        return new Claim(new SubscriptionId(entity, subscriber), id, number, attempt);
    }

    RunView view() {
        Plan plan = plan();
        return new RunView(
                id,
                entity,
                subscriber,
                number,
                type,
                status,
                waitingFor,
                replaces,
                rows,
                deletes,
                packages,
                bytes,
                estimatedRows,
                plan == null ? null : new RunView.Range(plan.from(), plan.to()),
                pointer,
                plan == null ? null : plan.guard(),
                plan == null ? null : plan.heldBy(),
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
