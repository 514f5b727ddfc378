-- The runs of a grouped target are applied together with those of others, and not by themselves.
ALTER TABLE target ADD grouped boolean NOT NULL DEFAULT false;

CREATE TABLE replication (
    name            text COLLATE "C" PRIMARY KEY,
    definition_json text NOT NULL,
    -- Counts the changes that people make. Each one ends the lease of whoever is at work.
    revision        integer NOT NULL DEFAULT 1,
    -- The revision for which the tables were last set up.
    synced_revision integer NOT NULL DEFAULT 0,
    paused          boolean NOT NULL DEFAULT false,
    dropping        boolean NOT NULL DEFAULT false,
    next_run_at     timestamptz,
    lease           uuid,
    heartbeat_at    timestamptz NOT NULL DEFAULT now(),
    retry_at        timestamptz NOT NULL DEFAULT now(),
    error_json      text,
    as_of           timestamptz,
    inconsistency   text,
    -- When the target was last asked about all tables.
    checked_at      timestamptz,
    created_at      timestamptz NOT NULL
);

CREATE TABLE replication_table (
    replication      text COLLATE "C" REFERENCES replication ON DELETE CASCADE,
    name             text COLLATE "C",
    entity           text COLLATE "C" NOT NULL UNIQUE,
    membership       text NOT NULL CHECK (membership IN ('INCLUDED', 'HELD', 'DROPPED')),
    plan_json        text,
    -- A digest of all that the plan was made from. NULL asks for a new plan.
    planned_for      text,
    admitted_columns text[],
    reinit           boolean NOT NULL DEFAULT false,
    -- Whether an admin has vouched for the columns that may hold masked values.
    reviewed         boolean NOT NULL DEFAULT false,
    error_json       text,
    -- For a table without a key: a digest of the rows in its last run.
    fingerprint      text,
    -- The last run of its subscription that belongs to a run of the replication.
    sealed_run       bigint NOT NULL DEFAULT 0,
    row_count        bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (replication, name)
);

-- Outlives its replication, so that a number never names two runs.
CREATE TABLE replication_counter (
    replication text COLLATE "C" PRIMARY KEY,
    last_number bigint NOT NULL
);

CREATE TABLE replication_run (
    replication       text COLLATE "C" REFERENCES replication ON DELETE CASCADE,
    number            bigint,
    status            text NOT NULL DEFAULT 'PREPARING',
    verifies          boolean NOT NULL DEFAULT false,
    repairs           boolean NOT NULL DEFAULT false,
    as_of             timestamptz,
    inconsistency     text,
    left_out          text[] NOT NULL DEFAULT '{}',
    verification_json text,
    error_json        text,
    created_at        timestamptz NOT NULL,
    ended_at          timestamptz,
    confirmed_at      timestamptz,
    PRIMARY KEY (replication, number)
);
CREATE INDEX replication_run_unconfirmed ON replication_run (replication, number) WHERE confirmed_at IS NULL;
CREATE INDEX replication_run_ended ON replication_run (replication, ended_at);

-- The runs of subscriptions that make up a replication's run.
CREATE TABLE replication_part (
    run_id      bigint PRIMARY KEY REFERENCES run ON DELETE CASCADE,
    replication text COLLATE "C" NOT NULL,
    number      bigint NOT NULL,
    FOREIGN KEY (replication, number) REFERENCES replication_run ON DELETE CASCADE
);
CREATE INDEX replication_part_run ON replication_part (replication, number);

CREATE TABLE replication_key (
    replication text COLLATE "C",
    key         text,
    number      bigint NOT NULL,
    PRIMARY KEY (replication, key),
    FOREIGN KEY (replication, number) REFERENCES replication_run ON DELETE CASCADE
);
CREATE INDEX replication_key_run ON replication_key (replication, number);
