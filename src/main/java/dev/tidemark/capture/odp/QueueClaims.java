package dev.tidemark.capture.odp;

import dev.tidemark.capture.CapturedSubscription;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.source.Origin;
import dev.tidemark.source.odp.OdpSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Which of our subscriptions has which of SAP's queues. */
@Component
class QueueClaims {

    /**
     * @param installation the one that made the claim. In a copy of the state database, that is the original
     * @param started whether we have asked SAP for an initial load
     * @param initialToken null until an initial load is complete, and while the next is going
     * @param owedKey the checksum of the first key of a delta whose run has not completed
     */
    record Claim(
            String entity,
            String subscriber,
            String installation,
            boolean started,
            @Nullable String initialToken,
            @Nullable Long owedKey) {

        boolean isInheritedBy(CapturedSubscription subscription) {
            return !installation.equals(subscription.entity().installation());
        }

        boolean isOf(CapturedSubscription subscription) {
            return entity.equals(subscription.entity().name()) && subscriber.equals(subscription.subscriber());
        }
    }

    private final JdbcClient state;

    QueueClaims(JdbcClient state) {
        this.state = state;
    }

    /** A claim whose subscription was never stored is free for the taking. */
    Claim acquire(CapturedSubscription subscription) {
        sql("""
                INSERT INTO odp_claim AS claim (queue, entity, subscriber, installation)
                VALUES (:queue, :entity, :subscriber, :installation)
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
        return sql("SELECT * FROM odp_claim WHERE queue = :queue", subscription)
                .query(Claim.class)
                .optional();
    }

    void noteLoadStarted(CapturedSubscription subscription) {
        sql("""
                UPDATE odp_claim SET installation = :installation, started = true, initial_token = NULL, owed_key = NULL
                WHERE queue = :queue""", subscription).update();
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

    /** An inherited claim stays, so that subscribing again does not make the original's queue ours. */
    void remove(CapturedSubscription subscription) {
        sql("""
                DELETE FROM odp_claim
                WHERE entity = :entity AND subscriber = :subscriber AND installation = :installation""", subscription).update();
    }

    private JdbcClient.StatementSpec sql(String statement, CapturedSubscription subscription) {
        return state.sql(statement)
                .param("queue", ((OdpSource) subscription.source()).queueName(service(subscription)))
                .param("installation", subscription.entity().installation())
                .param("entity", subscription.entity().name())
                .param("subscriber", subscription.subscriber());
    }

    private static String service(CapturedSubscription subscription) {
        return ((Origin.EntitySet) subscription.entity().origin()).service();
    }
}
