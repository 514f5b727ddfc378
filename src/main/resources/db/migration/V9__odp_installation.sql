-- A copy of the state database has another installation name, which tells it that these queues are not its own.
ALTER TABLE odp_claim ADD installation text;
UPDATE odp_claim SET installation = (SELECT name FROM installation);
ALTER TABLE odp_claim ALTER installation SET NOT NULL;
