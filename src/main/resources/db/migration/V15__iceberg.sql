-- Iceberg's JDBC catalog, with the names and columns that its library expects.
CREATE TABLE iceberg_tables (
    catalog_name               varchar(255) NOT NULL,
    table_namespace            varchar(255) NOT NULL,
    table_name                 varchar(255) NOT NULL,
    metadata_location          varchar(1000),
    previous_metadata_location varchar(1000),
    iceberg_type               varchar(5),
    PRIMARY KEY (catalog_name, table_namespace, table_name)
);

CREATE TABLE iceberg_namespace_properties (
    catalog_name   varchar(255) NOT NULL,
    namespace      varchar(255) NOT NULL,
    property_key   varchar(255),
    property_value varchar(1000),
    PRIMARY KEY (catalog_name, namespace, property_key)
);

-- The Iceberg tables that targets have written, in any catalog. A row outlives its target, as the table does.
CREATE TABLE lake_table (
    connection        text COLLATE "C" NOT NULL,
    namespace         text COLLATE "C" NOT NULL,
    name              text COLLATE "C" NOT NULL,
    -- Whose rows it has. This decides who may read it through /iceberg.
    entity            text COLLATE "C",
    subscriber        text COLLATE "C",
    replicated        boolean NOT NULL DEFAULT false,
    metadata_location text,
    -- The lease of the instance that is working on it.
    holder            uuid,
    held_until        timestamptz NOT NULL,
    PRIMARY KEY (connection, namespace, name)
);
