package dev.tidemark.source;

/** One kind of source. Each is a Spring bean. */
public interface Vendor {

    boolean serves(ConnectionSettings settings);

    /** Must not connect: a source's outage may not keep the service from starting. */
    Source open(String name, ConnectionSettings settings);
}
