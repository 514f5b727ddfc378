-- The key ranges of a large load. Each ends at its last key, and begins behind that of the split before it.
-- The last split has no last key. A key is a JSON array, sealed like a frame if key_id names a key.
CREATE TABLE spill_split (
    run_id   bigint REFERENCES run ON DELETE CASCADE,
    number   integer,
    key_id   text,
    last_key bytea NOT NULL,
    finished boolean NOT NULL DEFAULT false,
    PRIMARY KEY (run_id, number)
);

-- Splits are read side by side, so a package of one gets its number only when it commits.
-- Its frames were stored before that, under a draft number.
ALTER TABLE spill_package ADD split integer, ADD draft integer;
