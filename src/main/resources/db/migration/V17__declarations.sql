-- What the settings have declared, so that a start applies only what has changed, and pauses what has gone.
CREATE TABLE declaration (
    kind      text,
    name      text COLLATE "C",
    body_json text NOT NULL,
    gone      boolean NOT NULL,
    PRIMARY KEY (kind, name)
);
