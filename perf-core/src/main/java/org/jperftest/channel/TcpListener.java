package org.jperftest.channel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/** Listens on a TCP port, which can be used again as soon as it is closed. */
public final class TcpListener implements LinkListener {
    /** All the senders of an incast call at once, and a dropped SYN costs a second or more. */
    private static final int BACKLOG = 4096;

    private final ServerSocket socket;

    /** Listens on one address, or with null on all. Port 0 picks a free port. */
    public TcpListener(@Nullable InetAddress address, int port) {
        try {
            socket = new ServerSocket();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(address, port), BACKLOG);
        } catch (IOException e) {
            TcpLink.close(socket);
            String where = port + (address == null ? "" : " of " + address.getHostAddress());
            throw Failure.of(
                    Problem.Kind.UNREACHABLE,
                    "Cannot listen on port " + where + ": " + e.getMessage() + ".",
                    "end the program that has the port (`ss -ltnp` names it) or choose another with"
                            + " -p; --bind takes only this host's addresses.");
        }
    }

    @Override
    public int port() {
        return socket.getLocalPort();
    }

    @Override
    public int mostPending() {
        return Acceptor.MOST_PENDING_OVER_TCP;
    }

    @Override
    public @Nullable Link accept(Duration wait) {
        try {
            socket.setSoTimeout(Math.clamp(wait.toMillis(), 1, Integer.MAX_VALUE));
            return new TcpLink(socket.accept());
        } catch (SocketTimeoutException e) {
            return null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        TcpLink.close(socket);
    }
}
