-- The applied run now follows from the bookmark and the runs, so that an empty run costs a target nothing.
ALTER TABLE target DROP applied_run;

-- Newly masked columns whose values, from the runs up to erase_through, the target still holds.
ALTER TABLE target ADD erase_columns text[] NOT NULL DEFAULT '{}', ADD erase_through bigint NOT NULL DEFAULT 0;

UPDATE target
SET bookmark_json = (bookmark_json::jsonb || '{"details":{"columns":{},"nulledDates":0,"replacedNuls":0,"warnings":[]}}')::text;

-- Targets that are gone, while their work tables are not.
CREATE TABLE former_target (
    entity          text COLLATE "C" NOT NULL,
    subscriber      text COLLATE "C" NOT NULL,
    definition_json text NOT NULL,
    -- False while a later PUT may go on from the work tables.
    purge           boolean NOT NULL,
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
