package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.postgres.TableName;
import dev.tidemark.sink.postgres.TargetSql;
import dev.tidemark.sink.postgres.WarehouseSession;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One tree, which is versioned as a whole. A node's level counts from 1 at the roots, and is NULL where its parents lead
 * to none: such a tree cannot be activated.
 */
record Hierarchy(Characteristic characteristic, String name, String node, String parent) implements Content {

    static Hierarchy of(Characteristic characteristic, TargetDefinition definition, SubscribedTable subscribed) {
        String name = Names.requireValid("hierarchy", definition.required("hierarchy"));
        String node = subscribed.column(definition.required("node"));
        String parent = subscribed.column(definition.required("parent"));
        if (node.equals(parent)) {
            throw ProblemCode.INVALID_DEFINITION.because("'node' and 'parent' must be different columns.");
        }
        if (!subscribed.requireKey().contains(node)) {
            throw Content.wrongKey(subscribed, "one with '" + node + "'");
        }
        return new Hierarchy(characteristic, name, node, parent);
    }

    @Override
    public Map<String, String> brought() {
        return Map.of();
    }

    @Override
    public List<String> auxiliary() {
        return List.of(node, parent);
    }

    @Override
    public Optional<String> claim() {
        return Optional.of("the hierarchy '" + name + "' of '" + characteristic.name() + "'");
    }

    @Override
    public void load(WarehouseSession session, SourceRows rows) {
        rows.incoming().overwrite(session);
        String nodeText = SourceRows.column(node) + "::text";
        TableName edges = session.temporary(
                "edges",
                rows.select(Map.of("node", nodeText, "parent", "nullif(" + SourceRows.column(parent) + "::text, '')")));
        session.execute("CREATE INDEX ON " + edges + " (parent)");
        session.analyze(edges, List.of("node", "parent"));
        rows.refuse(
                session,
                nodeText + " IN (SELECT node FROM " + edges + " GROUP BY node HAVING count(*) > 1)",
                "repeats a node, which can have only one parent");
        // No path from a root enters a cycle, since each node has one parent.
        TableName tree = session.temporary("tree", """
                WITH RECURSIVE placed AS (
                    SELECT node, 1 AS level FROM %1$s WHERE parent IS NULL
                    UNION ALL
                    SELECT e.node, p.level + 1 FROM placed p JOIN %1$s e ON e.parent = p.node
                )
                SELECT node, parent, level FROM %1$s LEFT JOIN placed USING (node)
                """.formatted(edges));

        TableName table = characteristic.h();
        String ours = "hierarchy = " + TargetSql.literal(name);
        session.execute("DELETE FROM %s WHERE %s AND objvers = 'M'".formatted(table, ours));
        String active = "SELECT node, parent, level FROM " + table + " WHERE " + ours;
        boolean differs =
                session.exists("(%1$s EXCEPT TABLE %2$s) UNION ALL (TABLE %2$s EXCEPT %1$s)".formatted(active, tree));
        session.execute("UPDATE %1$s SET changed = '%3$s' WHERE %2$s AND changed <> '%3$s'"
                .formatted(table, ours, differs ? "D" : ""));
        if (differs) {
            session.execute("""
                    INSERT INTO %s (hierarchy, objvers, changed, node, parent, level)
                    SELECT %s, 'M', 'I', node, parent, level FROM %s
                    """.formatted(table, TargetSql.literal(name), tree));
        }
    }
}
