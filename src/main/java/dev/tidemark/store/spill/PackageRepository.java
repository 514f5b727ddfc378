package dev.tidemark.store.spill;

import java.util.List;
import java.util.Optional;
import org.springframework.data.domain.Limit;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

interface PackageRepository extends JpaRepository<SpillPackage, SpillPackage.Key> {

    @Query("from SpillPackage where id.runId = :runId and id.number > :after order by id.number")
    List<SpillPackage> following(long runId, int after, Limit limit);

    @Query("from SpillPackage where id.runId = :runId and id.number = :number")
    Optional<SpillPackage> find(long runId, int number);

    @Query("select id.number from SpillPackage where id.runId = :runId order by split, id.number")
    List<Integer> numbersBySplit(long runId);

    @Query("select coalesce(sum(storedBytes), 0) from SpillPackage")
    long storedBytes();

    @Modifying
    @Query("delete from SpillPackage where id.runId = :runId")
    void deleteOf(long runId);
}
