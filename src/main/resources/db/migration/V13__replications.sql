-- The runs of a grouped target are applied together with those of others, and not by themselves.
ALTER TABLE target ADD grouped boolean NOT NULL DEFAULT false;
