-- These tell this database from a copy of it; StateHome says how. A NULL home means that an operator vouches for a move
-- that lost nothing. Whatever else writes this row must set the home to NULL too.
ALTER TABLE installation
    ADD home           text,
    ADD addresses      text[] NOT NULL DEFAULT '{}',
    ADD server_started timestamptz,
    ADD predecessors   text[] NOT NULL DEFAULT '{}',
    -- No run gets a lower number.
    ADD first_run      bigint NOT NULL DEFAULT 1;

ALTER TABLE subscription
    ADD consumer        text NOT NULL DEFAULT 'READER',
    ADD reload_reason   text,
    ADD loads_all       boolean NOT NULL DEFAULT false,
    ADD healed_at       timestamptz[] NOT NULL DEFAULT '{}',
    ADD dropped_columns text[] NOT NULL DEFAULT '{}',
    ADD unseen_changes  text[] NOT NULL DEFAULT '{}';

UPDATE subscription s
SET consumer = CASE WHEN t.definition_json LIKE '%"mode":"APPEND"%' THEN 'APPENDING_TARGET' ELSE 'TARGET' END
FROM target t
WHERE t.subscription_id = s.id;

-- Subscriptions that wait for a reinit heal, where a load is the cure.
UPDATE subscription s
SET reload_reason = reinit_reason, reinit_reason = NULL
FROM entity e
WHERE e.name = s.entity
    AND s.reinit_reason IS NOT NULL
    AND s.consumer <> 'APPENDING_TARGET'
    AND s.settings_json LIKE '%"initMode":"WITH_DATA"%'
    AND s.settings_json !~ '"startPointer":[^n]'
    AND e.definition_json NOT LIKE '%"type":"ADDITIVE"%';

ALTER TABLE run
    ADD healed       text,
    ADD scheduled    boolean NOT NULL DEFAULT false,
    -- Set where the record also stands for the empty runs from this number on.
    ADD first_number bigint;
