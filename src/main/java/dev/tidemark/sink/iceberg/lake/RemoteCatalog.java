package dev.tidemark.sink.iceberg.lake;

import dev.tidemark.source.ConnectionSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/** A catalog that speaks Iceberg's REST protocol. */
final class RemoteCatalog implements LakeCatalog {
    private final String name;
    private final Map<String, String> properties = new HashMap<>();
    private @Nullable RESTCatalog catalog;
    private @Nullable Boolean together;

    RemoteCatalog(String name, ConnectionSettings settings) {
        this.name = name;
        properties.put("rest.client.connection-timeout-ms", "10000");
        properties.put("rest.client.socket-timeout-ms", "60000");
        properties.put("rest.client.max-retries", "1");
        properties.put("rest-metrics-reporting-enabled", "false");
        properties.putAll(settings.catalogProperties());
        properties.put(CatalogProperties.URI, Objects.requireNonNull(settings.catalogUrl()));
        // A staged table reads and writes through the lake's own storage, so the client's is never used.
        properties.put(CatalogProperties.FILE_IO_IMPL, InMemoryFileIO.class.getName());
    }

    @Override
    public synchronized RESTCatalog tables() {
        if (catalog == null) {
            RESTCatalog opened = new RESTCatalog();
            opened.initialize(name, properties);
            catalog = opened;
        }
        return catalog;
    }

    @Override
    public Table create(TableIdentifier table, Schema schema, String location, Map<String, String> tableProperties) {
        if (!tables().namespaceExists(table.namespace())) {
            tables().createNamespace(table.namespace());
        }
        return tables().buildTable(table, schema)
                .withLocation(location)
                .withProperties(tableProperties)
                .create();
    }

    @Override
    public void publish(List<StagedTable> staged) {
        if (staged.size() == 1) {
            staged.get(0).publishAlone();
        } else {
            tables().commitTransaction(
                            staged.stream().map(StagedTable::asCommit).toList());
        }
    }

    /** The client knows from the catalog's configuration, and tells only by refusing. It never sends an empty commit. */
    @Override
    public synchronized boolean commitsTogether() {
        if (together == null) {
            try {
                tables().commitTransaction(List.<TableCommit>of());
                together = true;
            } catch (UnsupportedOperationException notOffered) {
                together = false;
            } catch (IllegalArgumentException offeredButEmpty) {
                together = true;
            }
        }
        return together;
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public synchronized void close() {
        IOUtils.closeQuietly(catalog);
    }
}
