-- What the webhook has been told of each replication.
CREATE TABLE notified_replication (
    replication text COLLATE "C" PRIMARY KEY REFERENCES replication ON DELETE CASCADE,
    -- Orders its events as notification.subscription_id. It is negative, and so is no subscription's.
    id          bigint GENERATED ALWAYS AS IDENTITY (INCREMENT BY -1),
    state_json  text NOT NULL
);
