-- Which table had which name at the last look, so that rows cannot escape their rules by a rename.
CREATE TABLE replication_census (
    replication text COLLATE "C" PRIMARY KEY REFERENCES replication ON DELETE CASCADE,
    census_json text NOT NULL
);
