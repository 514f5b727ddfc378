package dev.tidemark.replication.plan;

import dev.tidemark.capture.CapturedEntity;
import dev.tidemark.capture.Captures;
import dev.tidemark.capture.Delta;
import dev.tidemark.capture.Findings;
import dev.tidemark.definition.entity.DefinedEntity;
import dev.tidemark.definition.entity.Entities;
import dev.tidemark.definition.entity.Probe;
import dev.tidemark.definition.installation.Installation;
import dev.tidemark.definition.subscription.Settings;
import dev.tidemark.definition.subscription.SettingsCheck;
import dev.tidemark.definition.subscription.SubscriptionId;
import dev.tidemark.input.Names;
import dev.tidemark.problem.ProblemCode;
import dev.tidemark.rows.Column;
import dev.tidemark.rows.Mask;
import dev.tidemark.rows.RowSchema;
import dev.tidemark.sink.SubscribedTable;
import dev.tidemark.sink.TargetDefinition;
import dev.tidemark.sink.TargetGroups;
import dev.tidemark.source.Dependencies;
import dev.tidemark.source.Origin;
import dev.tidemark.source.Privilege;
import dev.tidemark.source.Relation;
import dev.tidemark.source.Source;
import dev.tidemark.source.Sources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Plans one table against its source, and changes nothing. */
@Service
public class TablePlanner {
    private static final int REPLICATION_CHARACTERS = 20;
    private static final int TABLE_CHARACTERS = 28;
    private static final int DIGEST_CHARACTERS = 12;

    private static final Pattern ENDS_IN_DIGEST = Pattern.compile("\\.\\p{XDigit}{" + DIGEST_CHARACTERS + "}$");

    private final MethodChooser methods;
    private final Sources sources;
    private final Entities entities;
    private final SettingsCheck settings;
    private final Captures captures;
    private final TargetGroups targets;
    private final Installation installation;

    TablePlanner(
            MethodChooser methods,
            Sources sources,
            Entities entities,
            SettingsCheck settings,
            Captures captures,
            TargetGroups targets,
            Installation installation) {
        this.methods = methods;
        this.sources = sources;
        this.entities = entities;
        this.settings = settings;
        this.captures = captures;
        this.targets = targets;
        this.installation = installation;
    }

    /** The subscription that reads a table. Its entity's name is readable, and ends in a digest that makes it unique. */
    public static SubscriptionId subscriptionOf(String replication, String table) {
        String digest = Dependencies.digest(List.of(replication, table)).replace("-", "");
        String readable = QualifiedName.parse(table).last().replaceAll("[^A-Za-z0-9_]", "_");
        return new SubscriptionId(
                start(replication, REPLICATION_CHARACTERS) + "." + start(readable, TABLE_CHARACTERS) + "."
                        + start(digest, DIGEST_CHARACTERS),
                replication);
    }

    /** Whether an entity's name could be one of these, which spares most others a query. */
    public static boolean mayBeOwned(String entity) {
        return ENDS_IN_DIGEST.matcher(entity).find();
    }

    /**
     * @param before the table's present plan, whose automatic method is kept since a change costs a load
     * @param admitted the columns that HOLD lets through; null for a new table
     */
    public TablePlan plan(
            String replication,
            TableSelection selection,
            String table,
            @Nullable TablePlan before,
            @Nullable List<String> admitted,
            Findings findings) {
        ReplicationDefinition definition = selection.definition();
        ReplicationDefinition.TableOverride override = selection.override(table);
        Source source = sources.get(definition.connection());
        Relation relation = findings.describe(source, new Origin.Table(table));
        List<String> all = Column.names(relation.columns());
        Map<String, Mask> masks = masks(selection, table, all);
        List<String> key = override.key() == null
                ? key(source, relation, masks.keySet())
                : override.key().stream()
                        .map(typed -> relation.column(typed).name())
                        .toList();
        boolean keepsMethod = before != null
                && before.choice().automatic()
                && before.key().equals(key)
                && definition.method() == ReplicationDefinition.ReplicationMethod.AUTO
                && override.delta() == null;
        MethodChoice choice = keepsMethod
                ? Objects.requireNonNull(before).choice()
                : methods.choose(
                        definition.method(),
                        override.delta(),
                        draft(replication, source, table, key, new Delta.None(List.of())),
                        relation,
                        findings);
        List<String> held = definition.newColumns() == ReplicationDefinition.Newcomers.HOLD
                        && admitted != null
                        && override.columns() == null
                ? all.stream()
                        .filter(column -> !admitted.contains(column) && !key.contains(column))
                        .toList()
                : List.of();
        return new TablePlan(
                choice,
                source.isTransactional(relation),
                key,
                columns(selection, table, all, held),
                held,
                Objects.requireNonNullElse(override.filters(), List.of()),
                masks,
                selection.target(table),
                relation.warnings());
    }

    /** Fails as setting the table up would, and also for an override that names a column which is not there. Returns the plan with what the target gives cause to warn of. */
    public TablePlan check(String replication, TableSelection selection, String table, TablePlan plan) {
        SubscriptionId id = subscriptionOf(replication, table);
        ReplicationDefinition definition = selection.definition();
        ReplicationDefinition.TableOverride override = selection.override(table);
        DefinedEntity entity = entities.check(id.entity(), plan.entity(definition.connection(), table, plan.masks()));
        entity.projection(override.columns());
        Objects.requireNonNullElse(override.mask(), Map.<String, Mask>of())
                .keySet()
                .forEach(entity::column);
        Settings checked = settings.check(entity, plan.subscription(definition, Column.names(entity.columns())));
        CapturedEntity captured = entities.captured(entity);
        Probe.read(captured, checked.filters());
        TargetDefinition target = plan.target();
        if (target != null) {
            List<Column> columns = entity.columnsOf(checked.columns());
            target.naming().requireDistinct(table, Column.names(columns));
            RowSchema schema =
                    new RowSchema(captured.source().vendor(), columns, plan.key(), checked.operationField(), null);
            boolean occupied = targets.check(
                    target,
                    new SubscribedTable(
                            id,
                            definition.connection(),
                            captured.origin(),
                            captured.delta().additive(),
                            schema,
                            checked.columns(),
                            Column.names(entity.columns())));
            return occupied ? plan.takingOver() : plan;
        }
        return plan;
    }

    /** The masks that the definition puts on these columns of a table. */
    public static Map<String, Mask> masks(TableSelection selection, String table, List<String> columns) {
        Map<String, Mask> masks = selection.masksByPattern(table, columns);
        Objects.requireNonNullElse(selection.override(table).mask(), Map.<String, Mask>of())
                .forEach((typed, mask) ->
                        Names.find("column", typed, columns).ifPresent(column -> masks.put(column, mask)));
        return masks;
    }

    /** @param plan null for a table that could not be planned, of which only the right to read is known */
    public List<Privilege> authorization(
            String replication, String connection, String table, @Nullable TablePlan plan) {
        Source source = sources.get(connection);
        List<Privilege> all = new ArrayList<>(source.readPrivileges(new Origin.Table(table)));
        if (plan != null) {
            CapturedEntity draft = draft(
                    replication,
                    source,
                    table,
                    plan.key(),
                    plan.choice().delta().parse());
            all.addAll(captures.setupOf(draft).authorization(draft));
        }
        return all;
    }

    /** Empty if the table's method installs nothing. */
    public String script(String replication, String table, boolean remove) {
        CapturedEntity entity = entities.captured(
                entities.get(subscriptionOf(replication, table).entity()));
        return captures.setupOf(entity).script(entity, remove);
    }

    /** A column that came after the plan must not be read before it has been matched against the masks. */
    private static List<String> columns(TableSelection selection, String table, List<String> all, List<String> held) {
        List<String> chosen = selection.override(table).columns();
        if (chosen != null && !chosen.isEmpty()) {
            List<String> present = chosen.stream()
                    .flatMap(typed -> Names.find("column", typed, all).stream())
                    .toList();
            if (present.isEmpty()) {
                throw ProblemCode.INVALID_DEFINITION.because(
                        "It has none of the columns " + chosen + ". Choose from " + all + ".");
            }
            return present;
        }
        if (held.size() == all.size()) {
            throw ProblemCode.INVALID_DEFINITION.because("All its columns are new and held. Admit some.");
        }
        boolean fixed = selection.definition().newColumns() == ReplicationDefinition.Newcomers.HOLD
                || selection.mayMaskLater(table);
        return fixed ? all.stream().filter(column -> !held.contains(column)).toList() : List.of();
    }

    private static List<String> key(Source source, Relation relation, Set<String> masked) {
        if (!relation.primaryKey().isEmpty()) {
            return relation.primaryKey();
        }
        List<String> usable = Column.names(relation.columns().stream()
                .filter(column -> !column.nullable() && !masked.contains(column.name()))
                .toList());
        return source.uniqueKeys((Origin.Table) relation.origin()).stream()
                .filter(usable::containsAll)
                .findFirst()
                .orElse(List.of());
    }

    private CapturedEntity draft(String replication, Source source, String table, List<String> key, Delta delta) {
        return new CapturedEntity(
                installation.name(),
                subscriptionOf(replication, table).entity(),
                source,
                new Origin.Table(table),
                key,
                delta);
    }

    private static String start(String text, int characters) {
        return text.substring(0, Math.min(text.length(), characters));
    }
}
