-- What one reader has taken from one connection's log. The holder of the lease is the only one that appends.
CREATE TABLE journal (
    name          text PRIMARY KEY,
    installation  text NOT NULL,
    connection    text NOT NULL,
    holder        uuid,
    lease_until   timestamptz NOT NULL DEFAULT '-infinity',
    -- Which log the position belongs to; NULL until the reader has a place in it.
    origin        text,
    position      bigint NOT NULL DEFAULT 0,
    -- The furthest position that a run of another instance waits for.
    wanted        bigint NOT NULL DEFAULT 0,
    -- Grows whenever the reader must read the feeds again.
    revision      bigint NOT NULL DEFAULT 0,
    lag_bytes     bigint,
    current_as_of timestamptz NOT NULL DEFAULT now(),
    error_code    text,
    error         text
);

-- Some columns of one table, shared by all subscriptions that need the same.
CREATE TABLE journal_feed (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    journal text NOT NULL REFERENCES journal ON DELETE CASCADE,
    digest  text NOT NULL,
    spec    text NOT NULL,
    ordered boolean NOT NULL,
    parts   bigint[] NOT NULL,
    stage   text NOT NULL DEFAULT 'NEW',
    UNIQUE (journal, digest)
);

CREATE TABLE journal_hold (
    subscription_id bigint PRIMARY KEY REFERENCES subscription ON DELETE CASCADE,
    journal         text NOT NULL REFERENCES journal ON DELETE CASCADE,
    feeds           bigint[] NOT NULL,
    load            uuid NOT NULL,
    reached_json    text NOT NULL,
    keep_from_json  text NOT NULL,
    lost            text
);

CREATE TABLE journal_chunk (
    feed_id          bigint NOT NULL REFERENCES journal_feed ON DELETE CASCADE,
    id               bigint GENERATED ALWAYS AS IDENTITY,
    -- The journal's position before this chunk. While it is still there, the chunk's last transaction is unfinished.
    after            bigint NOT NULL,
    transactions     bigint[] NOT NULL,
    last_transaction bigint NOT NULL,
    entries          integer NOT NULL,
    -- Why these transactions could not be recorded. Such a chunk has no entries.
    gap              text,
    key_id           text,
    bytes            integer NOT NULL,
    stored_bytes     integer NOT NULL,
    checksum         integer NOT NULL,
    data             bytea NOT NULL,
    PRIMARY KEY (feed_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000);
ALTER TABLE journal_chunk ALTER data SET STORAGE EXTERNAL;
CREATE INDEX journal_chunk_newest ON journal_chunk (feed_id, last_transaction);
