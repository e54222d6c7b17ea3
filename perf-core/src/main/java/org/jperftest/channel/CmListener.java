package org.jperftest.channel;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Waits for a control queue pair over rdma_cm. */
public final class CmListener implements LinkListener {
    private final ConnectionManager manager;
    private final Listener listener;
    private final Duration timeout;

    /** Listens on one address, or with null on all. */
    public CmListener(
            ConnectionManager manager, @Nullable InetAddress address, int port, Duration timeout) {
        this.manager = manager;
        this.timeout = timeout;
        // The IPv6 wildcard takes IPv4 clients too, but a kernel without IPv6 refuses it.
        String wildcard = Files.exists(Path.of("/proc/net/if_inet6")) ? "::" : "0.0.0.0";
        InetAddress local = requireNonNullElse(address, InetAddress.ofLiteral(wildcard));
        this.listener = manager.listen(new InetSocketAddress(local, port), Transport.RC);
    }

    @Override
    public int port() {
        return listener.address().getPort();
    }

    @Override
    public int mostPending() {
        return Acceptor.MOST_PENDING_OVER_CM;
    }

    @Override
    public @Nullable Link accept(Duration wait) {
        Connection request = listener.next(wait);
        return request == null ? null : CmLink.accept(manager, request, timeout);
    }

    @Override
    public void close() {
        listener.close();
    }
}
