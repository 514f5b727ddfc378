-- Applies the Parquet files that delta.sh left in orders/ to the DuckDB table orders.
-- The rows and the runs' numbers commit together, so each run counts once, however often this is called.
--
--   duckdb -bail shop.duckdb < apply.sql
SET VARIABLE files = 'orders/*.parquet';
SET VARIABLE key = ['id']; -- or several columns, such as ['order_id', 'line']

BEGIN;

CREATE TABLE IF NOT EXISTS orders AS SELECT * EXCLUDE (_op) FROM read_parquet(getvariable('files')) LIMIT 0;
CREATE TABLE IF NOT EXISTS orders_runs (run BIGINT PRIMARY KEY);

CREATE OR REPLACE TEMP TABLE new_runs AS
SELECT file AS _file, split_part(parse_filename(file), '.', 1)::BIGINT AS _run, parse_filename(file) LIKE '%.replace.%' AS replaces
FROM glob(getvariable('files'))
WHERE _run > (SELECT coalesce(max(run), 0) FROM orders_runs);

-- The last word on each key, from the last replacing run on.
CREATE OR REPLACE TEMP TABLE changes AS
SELECT * EXCLUDE (_file, _run), struct_pack(*COLUMNS(getvariable('key'))) AS _key
FROM read_parquet(getvariable('files'), filename = '_file', union_by_name = true)
JOIN (SELECT _file, _run FROM new_runs) USING (_file)
WHERE _run >= (SELECT coalesce(max(_run), 0) FROM new_runs WHERE replaces)
QUALIFY row_number() OVER (PARTITION BY _key ORDER BY _run DESC) = 1;

DELETE FROM orders
WHERE EXISTS (FROM new_runs WHERE replaces)
   OR rowid IN (
       SELECT _row
       FROM (SELECT rowid AS _row, struct_pack(*COLUMNS(getvariable('key'))) AS _key FROM orders)
       SEMI JOIN changes USING (_key));
INSERT INTO orders BY NAME SELECT * EXCLUDE (_op, _key) FROM changes WHERE _op = 'U';
INSERT INTO orders_runs SELECT _run FROM new_runs;

COMMIT;
