-- A run forgets its error when it is resumed or cancelled, so the subscription keeps it until a run succeeds.
ALTER TABLE subscription
    ADD last_failure_json       text,
    ADD failing                 boolean NOT NULL DEFAULT false,
    ADD last_schema_change_json text;

UPDATE subscription s
SET failing = true,
    last_failure_json = format('{"run":%s,"at":%s,%s', r.number, to_json(r.ended_at), substr(r.error_json, 2))
FROM run r
WHERE (r.entity, r.subscriber) = (s.entity, s.subscriber)
    AND r.status = 'FAILED'
    AND r.error_json NOT LIKE '%"code":"NEEDS_REINIT"%';

CREATE INDEX run_healed ON run (entity, subscriber, number) WHERE healed IS NOT NULL AND status = 'COMPLETE';

-- What the webhook has been told of each subscription.
CREATE TABLE notified_state (
    subscription_id bigint PRIMARY KEY REFERENCES subscription ON DELETE CASCADE,
    state_json      text NOT NULL
);

-- The events that the webhook has yet to accept. They outlive their subscription.
CREATE TABLE notification (
    position        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id              uuid NOT NULL DEFAULT gen_random_uuid(),
    subscription_id bigint NOT NULL,
    event_json      text NOT NULL,
    attempts        integer NOT NULL DEFAULT 0,
    created_at      timestamptz NOT NULL,
    due_at          timestamptz NOT NULL
);
CREATE INDEX notification_order ON notification (subscription_id, position);
