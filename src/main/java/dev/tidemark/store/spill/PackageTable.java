package dev.tidemark.store.spill;

import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** The packages' table. It is written and read for every package, where JPA would cost more than the statement. */
@Repository
class PackageTable {
    private static final String SELECT = "SELECT " + SpillPackage.COLUMNS + " FROM spill_package WHERE run_id = ?";

    private final JdbcClient state;

    PackageTable(JdbcClient state) {
        this.state = state;
    }

    void insert(SpillPackage stored) {
        state.sql("INSERT INTO spill_package (" + SpillPackage.COLUMNS + ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
                .params(stored.values())
                .update();
    }

    List<SpillPackage> following(long runId, int after, int limit) {
        return state.sql(SELECT + " AND number > ? ORDER BY number LIMIT ?")
                .params(runId, after, limit)
                .query((row, index) -> SpillPackage.of(row))
                .list();
    }

    Optional<SpillPackage> find(long runId, int number) {
        return state.sql(SELECT + " AND number = ?")
                .params(runId, number)
                .query((row, index) -> SpillPackage.of(row))
                .optional();
    }

    List<Integer> numbersBySplit(long runId) {
        return state.sql("SELECT number FROM spill_package WHERE run_id = ? ORDER BY split, number")
                .param(runId)
                .query((row, index) -> row.getInt(1))
                .list();
    }

    long storedBytes() {
        return state.sql("SELECT coalesce(sum(stored_bytes), 0) FROM spill_package")
                .query(Long.class)
                .single();
    }

    void deleteOf(long runId) {
        state.sql("DELETE FROM spill_package WHERE run_id = ?").param(runId).update();
    }
}
