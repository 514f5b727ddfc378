package dev.tidemark.http;

import org.apache.catalina.connector.Connector;
import org.springframework.boot.tomcat.TomcatConnectorCustomizer;
import org.springframework.stereotype.Component;

/**
 * Tomcat's 8 kB would send rows in eight times the system calls. Every connection has such a buffer, so
 * {@code server.tomcat.max-connections} bounds their memory.
 */
@Component
class WriteBuffers implements TomcatConnectorCustomizer {
    private static final int BYTES = 64 * 1024;

    @Override
    public void customize(Connector connector) {
        connector.setProperty("socket.appWriteBufSize", Integer.toString(BYTES));
        // The JDK would copy a buffer on the heap once more.
        connector.setProperty("socket.directBuffer", "true");
    }
}
