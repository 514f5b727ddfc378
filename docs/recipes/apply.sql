-- Applies the Parquet files that delta.sh left in orders/ to the DuckDB table orders, whose key is id.
-- The rows and the runs' numbers commit together, so each run counts once, however often this is called.
--
--   duckdb -bail shop.duckdb < apply.sql
SET VARIABLE files = 'orders/*.parquet';

BEGIN;

CREATE TABLE IF NOT EXISTS orders AS SELECT * EXCLUDE (_op) FROM read_parquet(getvariable('files')) LIMIT 0;
CREATE TABLE IF NOT EXISTS orders_runs (run BIGINT PRIMARY KEY);

CREATE OR REPLACE TEMP TABLE new_runs AS
SELECT file AS _file, split_part(parse_filename(file), '.', 1)::BIGINT AS _run, parse_filename(file) LIKE '%.replace.%' AS replaces
FROM glob(getvariable('files'))
WHERE _run > (SELECT coalesce(max(run), 0) FROM orders_runs);

-- The last word on each key, from the last replacing run on.
CREATE OR REPLACE TEMP TABLE changes AS
SELECT * EXCLUDE (_file, _run)
FROM read_parquet(getvariable('files'), filename = '_file', union_by_name = true)
JOIN (SELECT _file, _run FROM new_runs) USING (_file)
WHERE _run >= (SELECT coalesce(max(_run), 0) FROM new_runs WHERE replaces)
QUALIFY row_number() OVER (PARTITION BY id ORDER BY _run DESC) = 1;

DELETE FROM orders WHERE EXISTS (FROM new_runs WHERE replaces) OR id IN (SELECT id FROM changes);
INSERT INTO orders BY NAME SELECT * EXCLUDE (_op) FROM changes WHERE _op = 'U';
INSERT INTO orders_runs SELECT _run FROM new_runs;

COMMIT;
