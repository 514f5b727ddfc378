package dev.tidemark.definition.entity;

import jakarta.persistence.LockModeType;
import java.util.List;
import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Lock;
import org.springframework.data.jpa.repository.Query;

interface EntityRepository extends JpaRepository<EntityRecord, String> {

    Optional<EntityRecord> findByName(String name);

    @Lock(LockModeType.PESSIMISTIC_WRITE)
    Optional<EntityRecord> findLockedByName(String name);

    List<EntityRecord> findByNameGreaterThanOrderByName(String after);

    /** Serialises the PUTs of an entity that has no row to lock yet. */
    @Query(
            nativeQuery = true,
            value = "SELECT 1 FROM pg_advisory_xact_lock(hashtext('tidemark.entity'), hashtext(:name))")
    int lockName(String name);
}
