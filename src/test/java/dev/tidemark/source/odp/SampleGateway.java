package dev.tidemark.source.odp;

import dev.tidemark.support.ServiceProcess;

/** The SAP system of a released sample. It gives the same rows and tokens each time that it is started. */
public final class SampleGateway implements AutoCloseable {
    private final StandInGateway gateway = new StandInGateway();

    private SampleGateway() {
        gateway.queue.put(1, "north", "10.00");
        gateway.queue.put(2, "south", "20.00");
    }

    /** Serves {@code .ci/sample-release} until it is killed, and prints its address. */
    public static void main(String[] arguments) {
        System.out.println(new SampleGateway().gateway.url());
    }

    /** As the release left it, with one initial load, and a delete since. */
    public static SampleGateway afterTheSample() {
        SampleGateway sap = new SampleGateway();
        sap.gateway.queue.initialLoad();
        sap.gateway.queue.delete(1);
        return sap;
    }

    public String url() {
        return gateway.url();
    }

    public ServiceProcess connect(ServiceProcess service) {
        return service.with("tidemark.connections.erp.kind", "ODP")
                .with("tidemark.connections.erp.url", url())
                .with("tidemark.connections.erp.username", "TIDEMARK")
                .with("tidemark.connections.erp.password", StandInGateway.PASSWORD)
                .with("tidemark.connections.erp.sap-client", "001");
    }

    @Override
    public void close() {
        gateway.close();
    }
}
