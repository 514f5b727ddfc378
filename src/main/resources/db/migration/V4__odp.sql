-- SAP keeps one delta queue for each service and user. This says which of our subscriptions has it.
-- No foreign key: the claim is made before the subscription is stored.
CREATE TABLE odp_claim (
    queue            text PRIMARY KEY,
    entity           text COLLATE "C" NOT NULL,
    subscriber       text COLLATE "C" NOT NULL,
    -- Whether we have asked for an initial load, so that the queue in SAP is ours to replace or end.
    started          boolean NOT NULL DEFAULT false,
    -- The token of our last complete initial load.
    initial_token    text,
    -- From a delta's first row until its run is complete: a checksum of that row's key, which SAP must send again.
    owed_key         bigint
);
