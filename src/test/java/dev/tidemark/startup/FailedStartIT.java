package dev.tidemark.startup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.support.ServiceProcess;
import dev.tidemark.support.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class FailedStartIT {

    /** The port is bound last, so by then every bean has started its threads. */
    @Test
    void aServiceWhosePortIsTakenExits() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
                TestDatabase state = TestDatabase.create();
                ServiceProcess service = ServiceProcess.on(state).with("server.port", taken.getLocalPort())) {
            assertThat(service.launch().awaitExit()).isEqualTo(1);
            assertThat(service.log()).contains("already in use");
        }
    }
}
