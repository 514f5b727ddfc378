-- What the reader of a COMPARE or reconciling subscription holds. docs/compare.md specifies the entries.
CREATE TABLE ledger (
    subscription_id bigint PRIMARY KEY REFERENCES subscription ON DELETE CASCADE,
    format_version  integer NOT NULL,
    key_spellings   text NOT NULL
);

-- The sorted entries from the previous page's upper key to just below this one's. The last page ends at \xff.
-- Scratch pages list the keys that a REPEAT run reads.
CREATE TABLE ledger_page (
    subscription_id bigint REFERENCES ledger ON DELETE CASCADE,
    scratch         boolean,
    upper_key       bytea,
    entry_count     integer NOT NULL,
    entries         bytea NOT NULL,
    PRIMARY KEY (subscription_id, scratch, upper_key)
);

-- What runs have sent, committed with their packages. The next run works it into the pages.
CREATE TABLE ledger_note (
    subscription_id bigint REFERENCES ledger ON DELETE CASCADE,
    id              bigint GENERATED ALWAYS AS IDENTITY,
    run             bigint NOT NULL,
    state           text NOT NULL CHECK (state IN ('OPEN', 'COMPLETE', 'SETTLED')),
    repeatable      boolean NOT NULL,
    entries         bytea NOT NULL,
    PRIMARY KEY (subscription_id, id)
);

-- Hashes do not compress.
ALTER TABLE ledger_page ALTER COLUMN entries SET STORAGE EXTERNAL;
ALTER TABLE ledger_note ALTER COLUMN entries SET STORAGE EXTERNAL;
