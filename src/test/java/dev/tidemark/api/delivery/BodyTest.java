package dev.tidemark.api.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BodyTest {
    private static final byte[] LINES = IntStream.range(0, 150_000)
            .mapToObj(id -> "{\"id\":" + id + "}\n")
            .collect(Collectors.joining())
            .getBytes(StandardCharsets.UTF_8);

    /** Eight bodies at once want more places than there are, so some blocks are compressed ahead and some are not. */
    @ParameterizedTest
    @EnumSource(names = {"GZIP", "ZSTD"})
    void blocksKeepTheirOrderAndTheirBytesWhoeverCompressesThem(Representation.Coding coding) throws IOException {
        List<ByteArrayOutputStream> wires = new ArrayList<>();
        List<Body> bodies = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            wires.add(new ByteArrayOutputStream());
            bodies.add(new Body(wires.get(i), coding));
        }

        for (int at = 0; at < LINES.length; at += 100_000) {
            for (Body body : bodies) {
                body.write(LINES, at, Math.min(100_000, LINES.length - at));
            }
            bodies.get(0).flush();
        }
        for (Body body : bodies) {
            body.finish();
        }

        byte[] first = wires.get(0).toByteArray();
        assertThat(wires).allSatisfy(wire -> assertThat(wire.toByteArray()).isEqualTo(first));
        InputStream sent = new ByteArrayInputStream(first);
        try (InputStream plain =
                coding == Representation.Coding.GZIP ? new GZIPInputStream(sent) : new ZstdInputStream(sent)) {
            assertThat(plain.readAllBytes()).isEqualTo(LINES);
        }
    }
}
