-- What must commit with a target's rows is kept in the target itself: the applied run, cycles and change runs.

CREATE TABLE staging_area (
    name        text COLLATE "C" PRIMARY KEY,
    connection  text NOT NULL,
    schema_name text NOT NULL,
    UNIQUE (connection, schema_name)
);

CREATE TABLE characteristic (
    name            text COLLATE "C" PRIMARY KEY,
    definition_json text NOT NULL
);

CREATE SEQUENCE change_run_id;

CREATE TABLE target (
    subscription_id bigint PRIMARY KEY REFERENCES subscription ON DELETE CASCADE,
    definition_json text NOT NULL,
    warnings_json   text NOT NULL,
    -- Names what the target writes to, which no other may.
    claim           text NOT NULL UNIQUE,
    area            text COLLATE "C" REFERENCES staging_area,
    characteristic  text COLLATE "C" REFERENCES characteristic,
    -- A copy of the target's own bookmark, as it was last seen.
    bookmark_json   text,
    -- Unlike the bookmark, it also passes runs that have no rows.
    applied_run     bigint NOT NULL DEFAULT 0,
    held_by         text,
    error_json      text,
    due_at          timestamptz NOT NULL DEFAULT now()
);
