package dev.tidemark.source.postgres;

import dev.tidemark.input.Json;
import dev.tidemark.source.Filter;
import dev.tidemark.source.Origin;
import java.util.List;

/** An origin that was found in the source. */
sealed interface Located {

    /** In the unambiguous spelling. */
    Origin origin();

    /** What stands behind FROM, before the alias. */
    String from(List<Filter> filters);

    /** @param lockable whether LOCK TABLE takes all the locks that a read needs, and our role may run it */
    record Table(PostgresTable table, boolean lockable) implements Located {
        @Override
        public Origin origin() {
            return table.origin();
        }

        @Override
        public String from(List<Filter> filters) {
            return table.sql();
        }
    }

    record Query(Origin origin, String statement) implements Located {
        @Override
        public String from(List<Filter> filters) {
            return "(" + statement + ")";
        }
    }

    record Function(long oid, String sql, boolean takesFilters) implements Located {
        @Override
        public Origin origin() {
            return new Origin.Function(sql);
        }

        /** Wrapped, since the one column of a scalar function would take the name of the alias. */
        @Override
        public String from(List<Filter> filters) {
            String argument = takesFilters ? PostgresSql.text(Json.write(filters)) + "::jsonb" : "";
            return "(SELECT * FROM " + sql + "(" + argument + "))";
        }
    }
}
