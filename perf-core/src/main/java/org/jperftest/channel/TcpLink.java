package org.jperftest.channel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/** A link over a TCP socket. */
public final class TcpLink implements Link {
    private final Socket socket;
    private final InetAddress localAddress;
    private ByteBuffer unread = ByteBuffer.allocate(0);

    TcpLink(Socket socket) throws SocketException {
        this.socket = socket;
        this.localAddress = socket.getLocalAddress();
        socket.setTcpNoDelay(true);
        // The only way to notice that a stock peer's host has vanished.
        socket.setKeepAlive(true);
    }

    /** Connects, and tries again for the length of the timeout while nobody listens. */
    public static TcpLink connect(
            InetSocketAddress server, Duration timeout, BooleanSupplier interrupted) {
        return connect(null, server, timeout, interrupted);
    }

    /** The same from a local address, or with null from the one that the routing table gives. */
    public static TcpLink connect(
            @Nullable InetAddress source,
            InetSocketAddress server,
            Duration timeout,
            BooleanSupplier interrupted) {
        var redial = new Redial(timeout, interrupted);
        while (true) {
            var socket = new Socket(java.net.Proxy.NO_PROXY);
            if (source != null) {
                bind(socket, source, server);
            }
            try {
                socket.connect(server, redial.remainingMillis());
                // Redialling a free local port can connect a socket to itself.
                if (socket.getLocalSocketAddress().equals(server)) {
                    throw new ConnectException("Connection refused");
                }
                return new TcpLink(socket);
            } catch (IOException e) {
                close(socket);
                if (!redial.again()) {
                    throw Failure.broken(
                            "Cannot connect to %s: %s."
                                    .formatted(Hosts.describe(server), e.getMessage()),
                            "start the server there first, with the same -p (and without -R or -z"
                                    + " unless this end has it), and let that port through the"
                                    + " firewall.");
                }
            }
        }
    }

    private static void bind(Socket socket, InetAddress source, InetSocketAddress server) {
        try {
            if (server.getAddress() != null && !source.getClass().isInstance(server.getAddress())) {
                throw new SocketException("the server's address is of the other family");
            }
            socket.bind(new InetSocketAddress(source, 0));
        } catch (IOException e) {
            close(socket);
            throw Failure.broken(
                    "Cannot connect from " + source.getHostAddress() + ": " + e.getMessage() + ".",
                    "give an address of this host (`ip address` lists them), of the server's"
                            + " family.");
        }
    }

    @Override
    public boolean write(byte[] message) {
        try {
            socket.getOutputStream().write(message);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public int read(byte[] into, int offset, int length, int timeoutMillis) {
        if (unread.hasRemaining()) {
            int count = Math.min(length, unread.remaining());
            unread.get(into, offset, count);
            return count;
        }
        try {
            socket.setSoTimeout(Math.max(timeoutMillis, 1));
            return socket.getInputStream().read(into, offset, length);
        } catch (SocketTimeoutException e) {
            return 0;
        } catch (IOException e) {
            return CLOSED;
        }
    }

    @Override
    public void unread(byte[] bytes) {
        unread = ByteBuffer.wrap(bytes);
    }

    @Override
    public void sever() {
        close(socket);
    }

    @Override
    public InetAddress localAddress() {
        return localAddress;
    }

    @Override
    public InetAddress peerAddress() {
        return socket.getInetAddress();
    }

    @Override
    public void close() {
        close(socket);
    }

    static void close(java.io.Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
