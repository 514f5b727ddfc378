package dev.tidemark.sink.postgres;

import dev.tidemark.input.Durations;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.Ancestry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Records in a schema which installations are using its mirrors, staging area and characteristics. A copy of a state
 * database knows the same targets as its original, and only these signs tell it whether the original is still alive. All
 * times are the target's, so the installations' clocks do not matter.
 */
public final class SignsOfLife {
    private final WarehouseSession session;
    private final TableName signs;
    private final Ancestry own;
    private final Duration silence;

    private record Sign(String name, Ancestry ancestry, Duration age) {}

    public SignsOfLife(WarehouseSession session, String schema) {
        this.session = session;
        this.signs = new TableName(schema, TargetSql.OWN_PREFIX + "heartbeats");
        this.own = session.warehouse().ancestry();
        this.silence = session.warehouse().settings().takeoverAfter();
    }

    /** Refuses to go on if the table belongs to a living relative. */
    public void claim(TableName table) {
        if (!tryClaim(table)) {
            throw ProblemCode.CONFLICT.because(
                    "This state database is a restored or cloned copy, and an installation of"
                            + " the same origin is still using " + table.display() + " in '"
                            + session.warehouse().name()
                            + "'. This one takes over once that has been silent for " + Durations.format(silence)
                            + ".");
        }
    }

    public boolean tryClaim(TableName table) {
        WarehouseCatalog.ensure(session, signs, """
                table_name text, installation text, predecessors text[] NOT NULL, seen_at timestamptz NOT NULL,
                PRIMARY KEY (table_name, installation)
                """);
        // A sign that still counts is left alone, since a long transaction would keep its renewal waiting.
        return renew(List.of(table.name()), silence).contains(table.name());
    }

    /** Keeps this installation's signs from falling silent. */
    void renew(List<String> tables) {
        if (session.has(signs)) {
            renew(tables, silence.dividedBy(4));
        }
    }

    /** Whether the installation is the original of this one, a copy of it, or another copy of its original. */
    boolean isRelative(String installation) {
        return !installation.equals(own.installation())
                && (own.descendsFrom(installation)
                        || select("installation = ? LIMIT 1", installation).stream()
                                .anyMatch(sign -> own.isRelatedTo(sign.ancestry())));
    }

    /** Returns those of the tables that this installation may use. */
    private List<String> renew(List<String> tables, Duration olderThan) {
        Map<String, List<Sign>> living = select("table_name = ANY (?::text[])", tables.toArray(String[]::new)).stream()
                .filter(sign -> sign.age().compareTo(silence) < 0)
                .collect(Collectors.groupingBy(Sign::name));
        List<String> usable = new ArrayList<>();
        List<String> due = new ArrayList<>();
        for (String table : tables) {
            List<Sign> found = living.getOrDefault(table, List.of());
            Optional<Sign> ours = found.stream()
                    .filter(sign -> sign.ancestry().installation().equals(own.installation()))
                    .findFirst();
            if (found.stream().noneMatch(sign -> own.yieldsTo(sign.ancestry(), ours.isPresent()))) {
                usable.add(table);
                if (ours.filter(sign -> sign.age().compareTo(olderThan) < 0).isEmpty()) {
                    due.add(table);
                }
            }
        }
        if (!due.isEmpty()) {
            session.execute(
                    """
                    INSERT INTO %s SELECT unnest(?::text[]), ?, ?::text[], clock_timestamp()
                    ON CONFLICT (table_name, installation) DO UPDATE SET seen_at = excluded.seen_at
                    """.formatted(signs),
                    due.toArray(String[]::new),
                    own.installation(),
                    own.predecessors().toArray(String[]::new));
        }
        return usable;
    }

    private List<Sign> select(String condition, Object value) {
        return session.query(
                "SELECT *, (extract(epoch FROM clock_timestamp() - seen_at) * 1000)::bigint AS age FROM " + signs
                        + " WHERE " + condition,
                (row, n) -> new Sign(
                        row.getString("table_name"),
                        new Ancestry(row.getString("installation"), List.of((String[])
                                row.getArray("predecessors").getArray())),
                        Duration.ofMillis(row.getLong("age"))),
                value);
    }
}
