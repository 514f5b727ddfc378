package dev.tidemark.sink.postgres;

import dev.tidemark.problem.ProblemCode;
import dev.tidemark.sink.StoredRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** Makes the columns of a table that Tidemark made follow their source's types. */
public final class ColumnRetyper {
    /** A value may reach its new type directly, by its text, or as an integer, which is the only way for a boolean. */
    private static final List<String> DETOURS = List.of("", "::text", "::integer");

    private final WarehouseSession session;
    private final TableName table;
    private final Mode mode;
    private final List<Retype> retypes = new ArrayList<>();

    /** Says how far a column follows, which depends on what becomes of the rows that the table has. */
    public enum Mode {
        /** No type changes, because the types are those of a definition that may be out of date. */
        NEVER,
        /** The rows stay, and a column changes only if it cannot hold the new values. */
        AS_NEEDED,
        /** The rows stay, and a column changes if that loses none of their values. */
        LOSSLESS,
        /** The rows are about to be overwritten, so a value that cannot be converted may become NULL. */
        ALWAYS;

        public static Mode of(StoredRun run) {
            return run.replaces() ? ALWAYS : AS_NEEDED;
        }
    }

    /** @param exactAsItIs whether the old type stores each new value as it is, or else refuses it */
    private record Retype(StoredTable.StoredColumn column, String type, String using, boolean exactAsItIs) {
        String clause() {
            return "ALTER COLUMN " + TargetSql.id(column.name()) + " TYPE " + type + " USING " + using;
        }
    }

    public ColumnRetyper(WarehouseSession session, TableName table, Mode mode) {
        this.session = session;
        this.table = table;
        this.mode = mode;
    }

    /** Plans the change that a column needs for this type, if it needs any. */
    public void follow(StoredTable.StoredColumn column, String sourceType) {
        String type = SqlType.declared(sourceType);
        SqlType stored = SqlType.of(column.type());
        SqlType wanted = SqlType.of(sourceType);
        boolean holds = stored.holds(wanted);
        boolean same = column.type().equals(sourceType) || column.type().equals(type);
        if (same || column.generated() || mode == Mode.NEVER || (holds && mode == Mode.AS_NEEDED)) {
            return;
        }
        boolean exact = holds || stored.keepsExact(wanted);
        String name = TargetSql.id(column.name());
        Optional<String> conversion =
                SqlType.of(type).holds(stored) ? Optional.of(name + "::" + type) : losslessCast(column, type);
        if (conversion.isPresent()) {
            retypes.add(new Retype(column, type, conversion.get(), exact));
        } else if (mode == Mode.ALWAYS && column.nullable()) {
            retypes.add(new Retype(column, type, "NULL", exact));
        } else if (!holds) {
            boolean numbers = stored.isExactNumber() && wanted.isExactNumber() && !stored.array() && !wanted.array();
            String common = numbers ? "numeric" : "text";
            retypes.add(new Retype(column, common, name + "::" + common, exact));
        }
    }

    /** Makes the planned changes, and returns whether there were any. */
    public boolean execute() {
        if (retypes.isEmpty()) {
            return false;
        }
        // All at once rewrite the table only once. One by one, a column that is stuck does not hold up the others.
        if (retypes.size() == 1 || !alter(retypes)) {
            for (Retype retype : retypes) {
                if (!alter(List.of(retype))) {
                    giveUp(retype);
                }
            }
        }
        return true;
    }

    private boolean alter(List<Retype> some) {
        DependentViews views = new DependentViews(
                session, table, some.stream().map(each -> each.column().name()).toList());
        String clauses = some.stream().map(Retype::clause).collect(Collectors.joining(", "));
        return views.canBeRebuilt()
                && session.attempt(() -> views.rebuildAround("ALTER TABLE " + table + " " + clauses));
    }

    private void giveUp(Retype retype) {
        String column = retype.column().name();
        List<String> views = new DependentViews(session, table, List.of(column)).names();
        String detail = "In the target, the column '" + column + "' of " + table.display() + " cannot change from "
                + retype.column().type() + " to " + retype.type() + ", because "
                + (views.isEmpty()
                        ? "the role does not own the table, or a default, constraint or other object depends on the column"
                        : "Tidemark cannot create the views " + views + " anew")
                + ". Change its type by hand.";
        if (!retype.exactAsItIs()) {
            throw ProblemCode.TARGET_ERROR.because(detail);
        }
        session.warn(detail);
    }

    /** Finds a cast from which every value in the column could be cast back. */
    private Optional<String> losslessCast(StoredTable.StoredColumn column, String type) {
        String name = TargetSql.id(column.name());
        for (String detour : DETOURS) {
            String cast = name + detour + "::" + type;
            String altered = "SELECT FROM %s WHERE (%s%s::%s)::text IS DISTINCT FROM %s::text"
                    .formatted(table, cast, detour, column.type(), name);
            AtomicBoolean lossless = new AtomicBoolean();
            if (session.attempt(() -> lossless.set(!session.exists(altered))) && lossless.get()) {
                return Optional.of(cast);
            }
        }
        return Optional.empty();
    }
}
