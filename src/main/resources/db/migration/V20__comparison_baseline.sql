-- A baseline lets a comparison read only the rows that were written since. docs/stored-formats.md specifies it.
ALTER TABLE ledger ADD baseline_json text;

ALTER TABLE ledger_page
    DROP CONSTRAINT ledger_page_tree_check,
    ADD CONSTRAINT ledger_page_tree_check CHECK (tree IN ('HELD', 'REPEATED', 'SENT', 'UNCHECKED'));
