package dev.tidemark.capture.trigger.postgres.position;

import dev.tidemark.capture.Position;
import dev.tidemark.capture.postgres.TxSnapshot;
import dev.tidemark.capture.trigger.postgres.schema.PostgresChangeLog;
import dev.tidemark.input.Json;
import dev.tidemark.problem.ProblemCode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How far a subscriber has read, and what the source looked like then. Each subscriber judges the source against its
 * own position, so a repair for one cannot make another's loss look fine.
 *
 * @param load names the initial load that this position comes from
 * @param receipt was written to the source after all that the subscriber has got. A database that lacks it has gone back
 * @param uptime a token in an unlogged table, which a crash takes away
 * @param views by oid: a hash of each view that the entity reads
 */
public record PostgresTriggerPosition(
        int version,
        TxSnapshot snapshot,
        UUID load,
        long receipt,
        @Nullable String uptime,
        List<PostgresTableState> tables,
        Map<Long, Long> views) {

    private static final int VERSION = 1;

    public static PostgresTriggerPosition first(UUID load, Inspection now) {
        return new PostgresTriggerPosition(VERSION, now.snapshot(), load, 0, now.uptime(), now.states(), now.views());
    }

    public static PostgresTriggerPosition of(@Nullable Position position) {
        JsonNode state = Json.MAPPER.readTree(Objects.requireNonNull(position).state());
        if (state.path("version").asInt(0) != VERSION) {
            throw ProblemCode.CONFLICT.because(
                    "This position was stored by another version of Tidemark. Run that version, or reinit.");
        }
        return Json.MAPPER.treeToValue(state, PostgresTriggerPosition.class);
    }

    public Position stored() {
        return new Position(pointer(), Json.write(this));
    }

    public String pointer() {
        return snapshot.xmax() + "-" + receipt;
    }

    public List<PostgresChangeLog> logs() {
        return tables.stream().map(PostgresTableState::log).toList();
    }

    public PostgresTriggerPosition movedTo(TxSnapshot next, Inspection now) {
        return new PostgresTriggerPosition(version, next, load, receipt, now.uptime(), now.states(), views);
    }

    public PostgresTriggerPosition signed(long newReceipt) {
        return new PostgresTriggerPosition(version, snapshot, load, newReceipt, uptime, tables, views);
    }

    public PostgresTriggerPosition alsoHaving(Inspection later) {
        List<PostgresTableState> all = IntStream.range(0, tables.size())
                .mapToObj(i -> tables.get(i).alsoHaving(later.states().get(i)))
                .toList();
        return new PostgresTriggerPosition(version, snapshot, load, receipt, uptime, all, views);
    }
}
