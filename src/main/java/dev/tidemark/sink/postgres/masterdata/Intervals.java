package dev.tidemark.sink.postgres.masterdata;

import dev.tidemark.sink.postgres.TargetSql;
import java.util.List;

/** Turns overlapping intervals into ones that cover all days once. */
final class Intervals {
    /** Of two rows, the one that comes first in this order wins: the later start, then the shorter. */
    static final String PRECEDENCE = "datefrom DESC, dateto, tidemark_tie";

    private Intervals() {}

    /**
     * A key's values can change only on a day on which a layer starts, or behind one on which a layer ends. Each such day
     * takes the values of its top layer, or NULLs. Days that change nothing are dropped, so that the same history always
     * has the same rows, and each interval ends before the next begins.
     *
     * @param layers a query for the key, datefrom, dateto, tidemark_tie, tidemark_depth (0 is on top) and the values
     */
    static String flatten(String layers, List<String> key, List<String> values) {
        return """
                WITH layer AS MATERIALIZED (SELECT * FROM (%1$s) l WHERE datefrom <= dateto),
                edge AS (
                    SELECT DISTINCT %2$s, tidemark_day
                    FROM layer, LATERAL (VALUES (%7$s), (datefrom), (dateto + 1)) AS days (tidemark_day)
                    WHERE tidemark_day <= %8$s
                ), top AS (
                    SELECT DISTINCT ON (%3$s, tidemark_day) %3$s, tidemark_day, %4$s, ROW(%4$s)::text AS tidemark_values
                    FROM edge e LEFT JOIN layer l ON %6$s AND tidemark_day BETWEEN datefrom AND dateto
                    ORDER BY %3$s, tidemark_day, tidemark_depth, %9$s
                ), turn AS (
                    SELECT *, lag(tidemark_values) OVER (PARTITION BY %2$s ORDER BY tidemark_day) AS tidemark_before
                    FROM top
                )
                SELECT %2$s, tidemark_day AS datefrom,
                       coalesce(lead(tidemark_day) OVER (PARTITION BY %2$s ORDER BY tidemark_day) - 1, %8$s) AS dateto, %5$s
                FROM turn WHERE tidemark_values IS DISTINCT FROM tidemark_before
                """.formatted(
                        layers,
                        TargetSql.list(key),
                        TargetSql.list("e", key),
                        TargetSql.list("l", values),
                        TargetSql.list(values),
                        TargetSql.match("e", "l", key),
                        MasterTables.FIRST_DAY,
                        MasterTables.LAST_DAY,
                        PRECEDENCE);
    }
}
