package dev.tidemark.sink.iceberg.lake;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.actions.Action;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.SingletonSupplier;

/** Iceberg's JDBC catalog in the state database, where one transaction can commit many tables. */
final class StateCatalog implements LakeCatalog {
    private static final String KEPT_METADATA_FILES = "20";

    private final Supplier<JdbcCatalog> catalog;
    private final TransactionTemplate transaction;

    StateCatalog(String name, String warehouse, FileIO io, JdbcTemplate state, TransactionTemplate transaction) {
        this.transaction = transaction;
        catalog = SingletonSupplier.of(() -> {
            JdbcCatalog opened = new JdbcCatalog(
                    any -> new CatalogFileIO(io),
                    any -> new StatePool(Objects.requireNonNull(state.getDataSource())),
                    false);
            opened.initialize(
                    name, Map.of(CatalogProperties.URI, "state", CatalogProperties.WAREHOUSE_LOCATION, warehouse));
            return opened;
        });
    }

    @Override
    public Catalog tables() {
        return catalog.get();
    }

    @Override
    public Table create(TableIdentifier name, Schema schema, String location, Map<String, String> properties) {
        return tables().buildTable(name, schema)
                .withLocation(location)
                .withProperties(properties)
                .withProperty(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true")
                .withProperty(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, KEPT_METADATA_FILES)
                .create();
    }

    @Override
    public void publish(List<StagedTable> staged) {
        transaction.executeWithoutResult(status -> staged.forEach(StagedTable::publishAlone));
    }

    @Override
    public boolean commitsTogether() {
        return true;
    }

    @Override
    public boolean isShared() {
        return false;
    }

    /** Points the table to the metadata that another copy of this catalog has committed. */
    void adopt(TableIdentifier name, String metadataLocation) {
        transaction.executeWithoutResult(status -> {
            forget(name);
            tables().registerTable(name, metadataLocation);
        });
    }

    /** Unlike a drop, this does not read the table's metadata, which may be gone. */
    void forget(TableIdentifier name) {
        tables().dropTable(name, false);
    }

    /** The connections belong to the state database's pool. */
    @Override
    public void close() {}

    /** Lends the connection of the caller's transaction, and repeats no statement. */
    private static final class StatePool extends JdbcClientPool {
        private final DataSource state;

        StatePool(DataSource state) {
            super("state", Map.of());
            this.state = state;
        }

        @Override
        public <R> R run(Action<R, Connection, SQLException> action, boolean retry) throws SQLException {
            Connection connection = DataSourceUtils.doGetConnection(state);
            try {
                return action.run(connection);
            } finally {
                DataSourceUtils.releaseConnection(connection, state);
            }
        }
    }
}
