-- A plan now tells the running day apart from the transactions that hold a pointer back.
UPDATE run SET plan_json = replace(plan_json, '"heldBy":"the day ', '"openDay":"the day ')
WHERE plan_json LIKE '%"heldBy":"the day %';

ALTER TABLE ledger
    ADD state           text NOT NULL DEFAULT 'EXACT' CHECK (state IN ('UNSEEDED', 'KEYS_ONLY', 'EXACT')),
    ADD columns_json    text,
    ADD shape           bigint,
    ADD moved_from_json text,
    ADD debt_millis     bigint NOT NULL DEFAULT 0,
    ADD debt_at         timestamptz NOT NULL DEFAULT now(),
    ADD comparison_json text;
UPDATE ledger SET format_version = 2 WHERE format_version = 1;

ALTER TABLE ledger_note ADD key_id text;

-- Pages were found by an index on their last keys, which could not be encrypted. They now form B-trees whose
-- branches are pages too. docs/compare.md specifies them.
ALTER TABLE ledger_page DROP CONSTRAINT ledger_page_pkey, DROP CONSTRAINT ledger_page_subscription_id_fkey;
ALTER TABLE ledger_page RENAME TO indexed_page;

CREATE TABLE ledger_page (
    subscription_id bigint REFERENCES ledger ON DELETE CASCADE,
    tree            text CHECK (tree IN ('HELD', 'REPEATED', 'SENT')),
    id              bigint,
    key_id          text,
    entries         bytea NOT NULL,
    PRIMARY KEY (subscription_id, tree, id)
);
ALTER TABLE ledger_page ALTER COLUMN entries SET STORAGE EXTERNAL;

-- The old pages become the leaves under one root, which the first change splits if it is too wide.
WITH leaf AS NOT MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY subscription_id ORDER BY upper_key) AS id
    FROM indexed_page WHERE NOT scratch)
INSERT INTO ledger_page (subscription_id, tree, id, entries)
SELECT subscription_id, 'HELD', id, entries FROM leaf
UNION ALL
SELECT subscription_id, 'HELD', 0,
       string_agg(int2send(length(upper_key)::smallint) || upper_key || 'L'::bytea || int8send(id * 65536 + entry_count),
                  ''::bytea ORDER BY id)
FROM leaf GROUP BY subscription_id;

DROP TABLE indexed_page;
