package dev.tidemark.capture.odp;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Origin;
import dev.tidemark.source.odp.Address;
import dev.tidemark.source.odp.OdpSource;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Which of our subscriptions has which of SAP's queues. */
@Component
class Claims {

    /**
     * @param started whether we have asked SAP for an initial load
     * @param initialToken null until one is complete, and while the next is going
     * @param owedKey the checksum of the first key of a delta whose run has not completed
     */
    record Claim(
            String entity,
            String subscriber,
            boolean started,
            @Nullable String initialToken,
            @Nullable Long owedKey) {

        boolean isOf(CapturedSubscription subscription) {
            return entity.equals(subscription.entity().name()) && subscriber.equals(subscription.subscriber());
        }
    }

    private final JdbcClient state;

    Claims(JdbcClient state) {
        this.state = state;
    }

    /** A claim whose subscription was never stored is free for the taking. */
    Claim acquire(CapturedSubscription subscription) {
        sql("""
                INSERT INTO odp_claim AS claim (queue, entity, subscriber) VALUES (:queue, :entity, :subscriber)
                ON CONFLICT (queue) DO UPDATE SET entity = excluded.entity, subscriber = excluded.subscriber
                WHERE NOT EXISTS (
                    SELECT FROM subscription WHERE entity = claim.entity AND subscriber = claim.subscriber)""", subscription).update();
        Claim claim = find(subscription).orElseThrow();
        if (!claim.isOf(subscription)) {
            throw ProblemCode.CONFLICT.because("SAP keeps one subscription for each service and user, and "
                    + claim.entity() + "/" + claim.subscriber() + " has that of " + service(subscription)
                    + ". Drop it, or use another service or another SAP user.");
        }
        return claim;
    }

    Optional<Claim> find(CapturedSubscription subscription) {
        return sql(
                        "SELECT entity, subscriber, started, initial_token, owed_key FROM odp_claim WHERE queue = :queue",
                        subscription)
                .query((row, n) -> new Claim(
                        row.getString(1),
                        row.getString(2),
                        row.getBoolean(3),
                        row.getString(4),
                        row.getObject(5, Long.class)))
                .optional();
    }

    void noteLoadStarted(CapturedSubscription subscription) {
        sql(
                        "UPDATE odp_claim SET started = true, initial_token = NULL, owed_key = NULL WHERE queue = :queue",
                        subscription)
                .update();
    }

    void noteLoadComplete(CapturedSubscription subscription, String token) {
        sql("UPDATE odp_claim SET initial_token = :token WHERE queue = :queue", subscription)
                .param("token", token)
                .update();
    }

    /** @param checksum null once the delta is stored */
    void noteOwedKey(CapturedSubscription subscription, @Nullable Long checksum) {
        sql("UPDATE odp_claim SET owed_key = :checksum WHERE queue = :queue", subscription)
                .param("checksum", checksum)
                .update();
    }

    void remove(CapturedSubscription subscription) {
        sql("DELETE FROM odp_claim WHERE entity = :entity AND subscriber = :subscriber", subscription)
                .update();
    }

    private JdbcClient.StatementSpec sql(String statement, CapturedSubscription subscription) {
        OdpSource source = (OdpSource) subscription.source();
        Address address = source.gateway().address();
        // Not the connection's name: two connections may log in as the same user.
        String queue = String.join(
                " ", address.root(), address.client(), source.settings().username(), service(subscription));
        return state.sql(statement)
                .param("queue", queue.toLowerCase(Locale.ROOT))
                .param("entity", subscription.entity().name())
                .param("subscriber", subscription.subscriber());
    }

    private static String service(CapturedSubscription subscription) {
        return ((Origin.EntitySet) subscription.entity().origin()).service();
    }
}
