-- Which source columns an entity's masks cover. Null until the source has been asked: the names in columns_json stand in.
ALTER TABLE entity ADD COLUMN mask_binding_json text;
