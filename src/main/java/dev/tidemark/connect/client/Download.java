package dev.tidemark.connect.client;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An answer whose body is still arriving. The JDK's own body stream waits for ever on a connection that has gone
 * silent; this one gives up.
 */
public final class Download extends InputStream implements Flow.Subscriber<List<ByteBuffer>> {
    private static final int CHUNKS_AHEAD = 8;

    private record Chunk(
            List<ByteBuffer> buffers, boolean end, @Nullable Throwable failure) {}

    private final HttpResponse<?> response;
    private final Duration patience;
    private final BlockingQueue<Chunk> arrived = new LinkedBlockingQueue<>();
    private final Deque<ByteBuffer> unread = new ArrayDeque<>();
    private volatile Flow.@Nullable Subscription subscription;
    private volatile boolean ended;

    private Download(HttpResponse<?> response, Duration patience) {
        this.response = response;
        this.patience = patience;
    }

    static Download of(HttpResponse<Flow.Publisher<List<ByteBuffer>>> response, Duration patience) {
        Download download = new Download(response, patience);
        response.body().subscribe(download);
        return download;
    }

    int status() {
        return response.statusCode();
    }

    public String header(String name) {
        return response.headers()
                .firstValue(name)
                .orElseThrow(() -> ServiceException.foreign("The service's answer lacks the header " + name + "."));
    }

    public BufferedReader lines() throws IOException {
        boolean compressed = response.headers().allValues("Content-Encoding").contains("zstd");
        InputStream plain = compressed ? new ZstdInputStreamNoFinalizer(this) : this;
        return new BufferedReader(new InputStreamReader(plain, StandardCharsets.UTF_8));
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        while (unread.isEmpty()) {
            if (ended) {
                return -1;
            }
            awaitChunk();
        }
        ByteBuffer buffer = unread.element();
        int count = Math.min(length, buffer.remaining());
        buffer.get(target, offset, count);
        if (!buffer.hasRemaining()) {
            unread.remove();
        }
        return count;
    }

    private void awaitChunk() throws IOException {
        Chunk chunk;
        try {
            chunk = arrived.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
        if (chunk == null) {
            throw new HttpTimeoutException("nothing came for " + patience.toMillis() + " ms");
        }
        if (chunk.failure() != null) {
            throw chunk.failure() instanceof IOException known ? known : new IOException(chunk.failure());
        }
        chunk.buffers().stream().filter(ByteBuffer::hasRemaining).forEach(unread::add);
        ended = chunk.end();
        if (!ended) {
            Objects.requireNonNull(subscription).request(1);
        }
    }

    @Override
    public void close() {
        if (!ended) {
            ended = true;
            Optional.ofNullable(subscription).ifPresent(Flow.Subscription::cancel);
        }
    }

    @Override
    public void onSubscribe(Flow.Subscription granted) {
        subscription = granted;
        if (ended) {
            granted.cancel();
        } else {
            granted.request(CHUNKS_AHEAD);
        }
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        arrived.add(new Chunk(buffers, false, null));
    }

    @Override
    public void onError(Throwable failure) {
        arrived.add(new Chunk(List.of(), true, failure));
    }

    @Override
    public void onComplete() {
        arrived.add(new Chunk(List.of(), true, null));
    }
}
