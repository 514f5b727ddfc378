package dev.tidemark.observability.health;

import dev.tidemark.capture.Plan;
import dev.tidemark.capture.compare.LastComparison;
import dev.tidemark.definition.subscription.Subscription;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.definition.subscription.Subscriptions;
import dev.tidemark.engine.run.RunStatus;
import dev.tidemark.input.Json;
import dev.tidemark.sink.TargetView;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Transactional;

/** Reads every subscription's health in two queries, however many there are. */
@Service
public class HealthQueries {
    /** Each lateral join is a short walk on an index of one subscription's runs. */
    private static final String QUERY = """
            SELECT s.id, s.log_rows, s.log_bytes, ledger.comparison_json,
                   backlog.runs, backlog.row_count AS backlog_rows, backlog.bytes, backlog.since,
                   latest.number, latest.status, latest.row_count, latest.estimated_rows,
                   planned.plan_json, heal.number AS heal_run, heal.ended_at AS healed_at, heal.healed,
                   t.subscription_id IS NOT NULL AS has_target, t.error_json AS target_error, t.held_by
            FROM subscription s
            CROSS JOIN LATERAL (
                SELECT count(*) AS runs, sum(row_count) AS row_count, sum(bytes) AS bytes, min(ended_at) AS since
                FROM run
                WHERE (entity, subscriber) = (s.entity, s.subscriber) AND status = 'COMPLETE' AND confirmed_at IS NULL
            ) backlog
            LEFT JOIN LATERAL (
                SELECT number, status, row_count, estimated_rows
                FROM run
                WHERE (entity, subscriber) = (s.entity, s.subscriber)
                ORDER BY number DESC LIMIT 1
            ) latest ON true
            LEFT JOIN LATERAL (
                SELECT plan_json
                FROM run
                WHERE (entity, subscriber) = (s.entity, s.subscriber)
                  AND s.initialized AND type IN ('INIT', 'DELTA') AND status = 'COMPLETE'
                ORDER BY number DESC LIMIT 1
            ) planned ON true
            LEFT JOIN LATERAL (
                SELECT number, ended_at, healed
                FROM run
                WHERE (entity, subscriber) = (s.entity, s.subscriber) AND healed IS NOT NULL AND status = 'COMPLETE'
                ORDER BY number DESC LIMIT 1
            ) heal ON true
            LEFT JOIN ledger ON ledger.subscription_id = s.id
            LEFT JOIN target t ON t.subscription_id = s.id
            WHERE s.id = ANY (?)
            """;

    private final Subscriptions subscriptions;
    private final JdbcClient jdbc;

    HealthQueries(Subscriptions subscriptions, JdbcClient jdbc) {
        this.subscriptions = subscriptions;
        this.jdbc = jdbc;
    }

    /** The result is ordered by entity and subscriber. */
    @Transactional(readOnly = true, isolation = Isolation.REPEATABLE_READ)
    public List<SubscriptionHealth> all() {
        return of(subscriptions.all());
    }

    @Transactional(readOnly = true, isolation = Isolation.REPEATABLE_READ)
    public SubscriptionHealth get(SubscriptionId id) {
        return of(List.of(subscriptions.get(id))).get(0);
    }

    /** Gives the heals among the runs from {@code first} to {@code last}, the oldest first. */
    public List<SubscriptionHealth.Heal> heals(SubscriptionId id, long first, long last) {
        return jdbc.sql("""
                SELECT number AS heal_run, ended_at AS healed_at, healed FROM run
                WHERE (entity, subscriber) = (?, ?) AND number BETWEEN ? AND ? AND healed IS NOT NULL AND status = 'COMPLETE'
                ORDER BY number""")
                .params(id.entity(), id.subscriber(), first, last)
                .query((row, index) -> heal(row))
                .list();
    }

    private List<SubscriptionHealth> of(List<Subscription> wanted) {
        Map<Long, Subscription> byId = wanted.stream().collect(Collectors.toMap(Subscription::id, Function.identity()));
        return jdbc.sql(QUERY + "ORDER BY s.entity, s.subscriber")
                .param(byId.keySet().stream().mapToLong(Long::longValue).toArray())
                .query((row, index) -> health(Objects.requireNonNull(byId.get(row.getLong("id"))), row))
                .list();
    }

    private static SubscriptionHealth health(Subscription subscription, ResultSet row) throws SQLException {
        OffsetDateTime since = row.getObject("since", OffsetDateTime.class);
        Plan plan = read(row.getString("plan_json"), Plan.class);
        return new SubscriptionHealth(
                subscription,
                new SubscriptionHealth.UnconfirmedRuns(
                        row.getLong("runs"),
                        row.getLong("backlog_rows"),
                        row.getLong("bytes"),
                        since == null ? null : since.toInstant()),
                row.getObject("number") == null
                        ? null
                        : new SubscriptionHealth.LatestRun(
                                row.getLong("number"),
                                RunStatus.valueOf(row.getString("status")),
                                row.getLong("row_count"),
                                row.getObject("estimated_rows", Long.class)),
                plan == null ? null : plan.heldBy(),
                plan == null ? List.of() : plan.warnings(),
                row.getObject("heal_run") == null ? null : heal(row),
                read(row.getString("comparison_json"), LastComparison.class),
                row.getObject("log_rows") == null
                        ? null
                        : new SubscriptionHealth.ChangeLogSize(row.getLong("log_rows"), row.getLong("log_bytes")),
                row.getBoolean("has_target")
                        ? new SubscriptionHealth.TargetHealth(
                                read(row.getString("target_error"), TargetView.Failure.class), row.getString("held_by"))
                        : null);
    }

    private static SubscriptionHealth.Heal heal(ResultSet row) throws SQLException {
        return new SubscriptionHealth.Heal(
                row.getLong("heal_run"), row.getTimestamp("healed_at").toInstant(), row.getString("healed"));
    }

    private static <T> @Nullable T read(@Nullable String json, Class<T> type) {
        return json == null ? null : Json.read(json, type);
    }
}
