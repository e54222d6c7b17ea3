package org.jperftest.toolkit.serve;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jperftest.channel.Link;

/** A link over two pipes. A pipe cannot be read with a timeout, so a thread reads ahead. */
final class StreamLink implements Link {
    private static final int CHUNK_BYTES = 16 * 1024;
    private static final int CHUNKS_AHEAD = 16;

    private final OutputStream out;
    private final InetAddress local;
    private final InetAddress peer;

    /** An empty chunk is the end. */
    private final BlockingQueue<byte[]> chunks = new ArrayBlockingQueue<>(CHUNKS_AHEAD);

    private ByteBuffer current = ByteBuffer.allocate(0);
    private volatile boolean severed;

    /** The addresses are those of the connection that the pipes relay. */
    StreamLink(InputStream in, OutputStream out, InetAddress local, InetAddress peer) {
        this.out = out;
        this.local = local;
        this.peer = peer;
        Thread.ofPlatform().daemon().name("stdin").start(() -> readAhead(in));
    }

    private void readAhead(InputStream in) {
        byte[] buffer = new byte[CHUNK_BYTES];
        try {
            int count;
            do {
                count = in.read(buffer);
                chunks.put(Arrays.copyOf(buffer, Math.max(count, 0)));
            } while (count > 0);
        } catch (IOException | InterruptedException e) {
            sever();
        }
    }

    @Override
    public boolean write(byte[] message) {
        try {
            if (!severed) {
                out.write(message);
            }
            return !severed;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public int read(byte[] into, int offset, int length, int timeoutMillis) {
        if (!severed && !current.hasRemaining()) {
            awaitChunk(timeoutMillis);
        }
        if (severed) {
            return CLOSED;
        }
        int count = Math.min(length, current.remaining());
        current.get(into, offset, count);
        return count;
    }

    private void awaitChunk(int timeoutMillis) {
        try {
            byte[] chunk = chunks.poll(timeoutMillis, MILLISECONDS);
            if (chunk != null && chunk.length == 0) {
                severed = true;
            } else if (chunk != null) {
                current = ByteBuffer.wrap(chunk);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            severed = true;
        }
    }

    @Override
    public void unread(byte[] bytes) {
        current =
                ByteBuffer.allocate(bytes.length + current.remaining())
                        .put(bytes)
                        .put(current)
                        .flip();
    }

    @Override
    public void sever() {
        severed = true;
        chunks.offer(new byte[0]);
    }

    @Override
    public InetAddress localAddress() {
        return local;
    }

    @Override
    public InetAddress peerAddress() {
        return peer;
    }

    @Override
    public void close() {
        sever();
    }
}
