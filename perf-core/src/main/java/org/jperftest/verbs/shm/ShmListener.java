package org.jperftest.verbs.shm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Listens to all new clients at once, so that a silent one holds up no other. */
final class ShmListener implements Listener {
    private static final int BACKLOG = 1024;

    /** Beyond this many clients that have not yet sent their request, the oldest is dropped. */
    private static final int MOST_SILENT = 256;

    private final Transport transport;
    private final ServerSocketChannel server;
    private final Selector selector;
    private final InetSocketAddress address;
    private final Deque<SelectionKey> silent = new ArrayDeque<>();

    ShmListener(InetSocketAddress address, Transport transport) throws IOException {
        this.transport = transport;
        try (var owned = new CloseStack()) {
            var server = ServerSocketChannel.open(Sockets.family(address.getAddress()));
            owned.push(() -> Sockets.close(server));
            server.bind(address, BACKLOG).configureBlocking(false);
            var selector = Selector.open();
            owned.push(() -> Sockets.close(selector));
            server.register(selector, SelectionKey.OP_ACCEPT);
            this.server = server;
            this.selector = selector;
            this.address = (InetSocketAddress) server.getLocalAddress();
            owned.transfer();
        }
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    /** After {@link #close}, the selector throws an {@link IllegalStateException}. */
    @Override
    public synchronized @Nullable Connection next(Duration timeout) {
        long start = System.nanoTime();
        long left = TimeUnit.NANOSECONDS.convert(timeout);
        long whole = left;
        try {
            do {
                selector.select(Sockets.millis(Duration.ofNanos(left)));
                var ready = selector.selectedKeys().toArray(SelectionKey[]::new);
                selector.selectedKeys().clear();
                for (SelectionKey key : ready) {
                    Connection request = key.channel().equals(server) ? admit() : readRequest(key);
                    if (request != null) {
                        return request;
                    }
                }
                left = whole - (System.nanoTime() - start);
            } while (left > 0 && !Thread.currentThread().isInterrupted());
            return null;
        } catch (IOException e) {
            throw new VerbsException(
                    "shm0 cannot take a connection request: " + e.getMessage() + ".",
                    "if files ran out, raise `ulimit -n`.");
        }
    }

    private @Nullable Connection admit() throws IOException {
        SocketChannel client = server.accept();
        if (client == null) {
            return null;
        }
        if (!Sockets.isThisHost(client.socket().getInetAddress())) {
            Sockets.close(client);
            return null;
        }
        if (silent.size() == MOST_SILENT) {
            Sockets.close(silent.remove().channel());
        }
        var key =
                client.configureBlocking(false)
                        .register(
                                selector,
                                SelectionKey.OP_READ,
                                ByteBuffer.allocate(CmMessage.BYTES));
        silent.add(key);
        return readRequest(key);
    }

    private @Nullable Connection readRequest(SelectionKey key) {
        var client = (SocketChannel) key.channel();
        var received = (ByteBuffer) key.attachment();
        try {
            if (client.read(received) >= 0 && received.hasRemaining()) {
                return null;
            }
            var request = CmMessage.decode(received.flip(), CmMessage.Step.REQUEST, transport);
            if (request != null) {
                silent.remove(key);
                key.cancel();
                // Until the selector has let go of the socket, it could neither block nor close.
                selector.selectNow();
                var peer = (InetSocketAddress) client.getRemoteAddress();
                return new ShmConnection(client, peer, transport, request);
            }
        } catch (IOException vanished) {
            // The client is dropped, like one that sent an invalid request.
        }
        silent.remove(key);
        Sockets.close(client);
        return null;
    }

    @Override
    public void close() {
        // First, because it ends a wait in next, which holds the lock.
        Sockets.close(selector);
        synchronized (this) {
            Sockets.close(server);
            silent.forEach(key -> Sockets.close(key.channel()));
            silent.clear();
        }
    }
}
