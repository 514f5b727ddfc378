package dev.tidemark.definition.subscription;

import jakarta.persistence.LockModeType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Query;

interface SubscriptionRepository extends JpaRepository<Subscription, Long> {

    @Query("from Subscription where entity = :entity and subscriber = :subscriber")
    Optional<Subscription> find(String entity, String subscriber);

    @Lock(LockModeType.PESSIMISTIC_WRITE)
    @Query("from Subscription where entity = :entity and subscriber = :subscriber")
    Optional<Subscription> lock(String entity, String subscriber);

    List<Subscription> findByOrderByEntityAscSubscriberAsc();

    List<Subscription> findByNextRunAtLessThanEqualOrderByNextRunAt(Instant now);

    List<Subscription> findByDroppingTrue();

    List<Subscription> findBySubscriber(String subscriber);

    @Query(
            "select new dev.tidemark.definition.subscription.SubscriptionId(entity, subscriber) from Subscription order by id")
    List<SubscriptionId> names();

    long countByEntity(String entity);
}
