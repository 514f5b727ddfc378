package dev.tidemark.observability.notification;

import dev.tidemark.input.Json;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** Keeps events in the state database until the webhook has accepted them. */
@Repository
public class Outbox {
    /** @param attempts counts the attempt that has just been claimed */
    record PendingEvent(long position, String id, SubscriptionEvent event, int attempts) {}

    private final JdbcClient state;

    Outbox(JdbcClient state) {
        this.state = state;
    }

    /** Gives the time at which the oldest waiting event was stored. */
    public Optional<Instant> oldest() {
        return state.sql("SELECT created_at FROM notification ORDER BY position LIMIT 1")
                .query((row, index) -> row.getTimestamp(1).toInstant())
                .optional();
    }

    /** Gives the states by the ids of their subscriptions. */
    Map<Long, NotifiedState> notifiedStates() {
        return state
                .sql("SELECT subscription_id, state_json FROM notified_state")
                .query((row, index) -> Map.entry(row.getLong(1), Json.read(row.getString(2), NotifiedState.class)))
                .list()
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Stores the events only if the state is still {@code before}, so that of two instances only one stores them. */
    @Transactional
    void add(
            long subscription, NotifiedState before, NotifiedState after, List<SubscriptionEvent> events, Instant now) {
        int swapped = state.sql("""
                INSERT INTO notified_state SELECT id, ? FROM subscription WHERE id = ?
                ON CONFLICT (subscription_id) DO UPDATE SET state_json = excluded.state_json
                WHERE notified_state.state_json::jsonb = ?::jsonb""")
                .params(Json.write(after), subscription, Json.write(before))
                .update();
        if (swapped > 0) {
            store(subscription, events, now);
        }
    }

    Map<String, ReplicationEvents.NotifiedReplication> notifiedReplications() {
        return state
                .sql("SELECT replication, state_json FROM notified_replication")
                .query((row, index) -> Map.entry(
                        row.getString(1), Json.read(row.getString(2), ReplicationEvents.NotifiedReplication.class)))
                .list()
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Does the same for a replication. */
    @Transactional
    void add(
            String replication,
            ReplicationEvents.NotifiedReplication before,
            ReplicationEvents.NotifiedReplication after,
            List<SubscriptionEvent> events,
            Instant now) {
        state.sql("""
                INSERT INTO notified_replication (replication, state_json) SELECT name, ? FROM replication WHERE name = ?
                ON CONFLICT (replication) DO UPDATE SET state_json = excluded.state_json
                WHERE notified_replication.state_json::jsonb = ?::jsonb RETURNING id""")
                .params(Json.write(after), replication, Json.write(before))
                .query((row, index) -> row.getLong(1))
                .optional()
                .ifPresent(id -> store(id, events, now));
    }

    private void store(long subscription, List<SubscriptionEvent> events, Instant now) {
        for (SubscriptionEvent event : events) {
            state.sql("""
                    INSERT INTO notification (subscription_id, event_json, created_at, due_at)
                    VALUES (:subscription, :event, :now, :now)""")
                    .param("subscription", subscription)
                    .param("event", Json.write(event))
                    .param("now", now.atOffset(ZoneOffset.UTC))
                    .update();
        }
    }

    /**
     * Takes an event that is due and is the first of its subscription. It falls due again at {@code leaseEnd}, in case
     * this instance dies.
     */
    Optional<PendingEvent> claim(Instant now, Instant leaseEnd) {
        return state.sql("""
                UPDATE notification SET attempts = attempts + 1, due_at = ?
                WHERE position = (
                    SELECT position FROM notification n
                    WHERE due_at <= ? AND NOT EXISTS (
                        SELECT FROM notification earlier
                        WHERE earlier.subscription_id = n.subscription_id AND earlier.position < n.position)
                    ORDER BY due_at, position LIMIT 1
                    FOR UPDATE SKIP LOCKED)
                RETURNING position, id, event_json, attempts""")
                .params(leaseEnd.atOffset(ZoneOffset.UTC), now.atOffset(ZoneOffset.UTC))
                .query((row, index) -> new PendingEvent(
                        row.getLong(1),
                        row.getString(2),
                        Json.read(row.getString(3), SubscriptionEvent.class),
                        row.getInt(4)))
                .optional();
    }

    void retryAt(PendingEvent pending, Instant time) {
        state.sql("UPDATE notification SET due_at = ? WHERE position = ?")
                .params(time.atOffset(ZoneOffset.UTC), pending.position())
                .update();
    }

    void remove(PendingEvent pending) {
        state.sql("DELETE FROM notification WHERE position = ?")
                .param(pending.position())
                .update();
    }

    /** Returns how many events were removed. */
    int removeOlderThan(Instant time) {
        return state.sql("DELETE FROM notification WHERE created_at < ?")
                .param(time.atOffset(ZoneOffset.UTC))
                .update();
    }
}
