package dev.tidemark.engine.run;

import dev.tidemark.definition.subscription.SubscriptionId;
import jakarta.persistence.LockModeType;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.springframework.data.domain.Limit;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

/** The conditions on status are spelt out, and not bound, so that they match the partial indexes. */
public interface RunRepository extends JpaRepository<Run, Long> {
    String OF = "from Run where entity = :#{#id.entity()} and subscriber = :#{#id.subscriber()}";
    String OPEN = " and status in (PREPARING, RUNNING, FAILED)";
    String UNCONFIRMED = " and status = COMPLETE and confirmedAt is null";
    String STORED = " and status = COMPLETE and (rows > 0 or replaces = true) and expired = false";

    @Query(OF + " and number = :number")
    Optional<Run> find(SubscriptionId id, long number);

    /** The record of a run, which an empty run may share with later ones. */
    @Query(OF + " and number >= :number order by number limit 1")
    Optional<Run> findFrom(SubscriptionId id, long number);

    @Query(
            "select new dev.tidemark.definition.subscription.SubscriptionId(entity, subscriber) from Run where id = :runId")
    Optional<SubscriptionId> subscriptionOf(long runId);

    default Optional<RunView> view(SubscriptionId id, long number) {
        return findFrom(id, number).filter(run -> run.standsFor(number)).map(run -> run.viewAs(number));
    }

    @Lock(LockModeType.PESSIMISTIC_WRITE)
    @Query("from Run where id = :runId")
    Optional<Run> lock(long runId);

    @Lock(LockModeType.PESSIMISTIC_WRITE)
    @Query(OF + " and number = :number")
    Optional<Run> lock(SubscriptionId id, long number);

    /** The one run that is live or can be resumed. */
    @Lock(LockModeType.PESSIMISTIC_WRITE)
    @Query(OF + OPEN)
    Optional<Run> lockOpen(SubscriptionId id);

    @Query(OF + " and number < :before and status in :statuses order by number desc")
    List<Run> newestFirst(SubscriptionId id, long before, Collection<RunStatus> statuses, Limit limit);

    @Query(OF + UNCONFIRMED + " order by number limit 1")
    Optional<Run> oldestUnconfirmed(SubscriptionId id);

    @Query(OF + UNCONFIRMED + " and number <= :through order by number")
    List<Run> unconfirmedThrough(SubscriptionId id, long through);

    @Query("select count(*) " + OF + UNCONFIRMED)
    long countUnconfirmed(SubscriptionId id);

    @Query(OF + STORED + " order by number desc limit 1")
    Optional<Run> newestStored(SubscriptionId id);

    @Query(OF + STORED + " and number >= :first order by number")
    List<Run> storedFrom(SubscriptionId id, long first, Limit limit);

    @Query(OF + STORED + " and confirmedAt <= :cutOff order by number")
    List<Run> confirmedBy(SubscriptionId id, Instant cutOff, Limit limit);

    @Modifying
    @Query("delete " + OF)
    void deleteOf(SubscriptionId id);
}
