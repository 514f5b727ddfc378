package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;

/**
 * What a change run activates in one characteristic.
 */
@Schema(name = "MasterDataChanges")
public record MasterDataChanges(
        @Schema(description = "The characteristic's name") String characteristic,

        @Schema(description = "How many keys have a modified version")
        long changedKeys,

        @Schema(description = "How many keys the source has deleted")
        long deletedKeys,

        @Schema(description = "The hierarchies that have a modified version")
        List<String> hierarchies,

        @Schema(description = "Those of them with a cycle or a missing parent, which no change run activates")
        List<String> brokenHierarchies) {

    static MasterDataChanges pending(WarehouseSession session, Characteristic characteristic) {
        MasterTables tables = new MasterTables(session, characteristic);
        List<String> hierarchies = List.of();
        List<String> broken = List.of();
        if (session.has(characteristic.h())) {
            String names = "SELECT DISTINCT hierarchy FROM " + characteristic.h();
            hierarchies = session.strings(names + " WHERE changed <> '' ORDER BY 1");
            broken = session.strings(names + " WHERE changed = 'I' AND level IS NULL ORDER BY 1");
        }
        List<Long> keys = !tables.haveKeys()
                ? List.of(0L, 0L)
                : session.query(
                                """
                        SELECT count(*) FILTER (WHERE stays), count(*) FILTER (WHERE NOT stays) FROM (
                            SELECT bool_or(changed = 'I') AS stays FROM (
                                SELECT %1$s, changed FROM %2$s WHERE changed <> ''
                                UNION ALL
                                SELECT %1$s, changed FROM %3$s WHERE changed <> '') r
                            GROUP BY %1$s) k
                        """.formatted(
                                        TargetSql.list(characteristic.key()), characteristic.p(), characteristic.q()),
                                (row, n) -> List.of(row.getLong(1), row.getLong(2)))
                        .get(0);
        return new MasterDataChanges(characteristic.name(), keys.get(0), keys.get(1), hierarchies, broken);
    }
}
