package org.jperftest.verbs.shm;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.MulticastEndpoint;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * rdma_cm for shm0. A TCP connection carries the handshake and then stays open, so that the kernel
 * reports the peer's end however it comes.
 */
final class ShmConnectionManager implements ConnectionManager {
    @Override
    public Listener listen(InetSocketAddress address, Transport transport) {
        requireSupported(transport);
        requireThisHost(address);
        try {
            return new ShmListener(address, transport);
        } catch (IOException | UnsupportedOperationException e) {
            throw new VerbsException(
                    "shm0 cannot listen on " + describe(address) + ": " + e.getMessage() + ".",
                    "choose another port or address, or end the program that uses this one.");
        }
    }

    @Override
    public Connection resolve(
            @Nullable InetAddress source,
            InetSocketAddress target,
            Transport transport,
            @Nullable Integer typeOfService,
            Duration timeout) {
        requireSupported(transport);
        requireThisHost(target);
        var local = new InetSocketAddress(source == null ? target.getAddress() : source, 0);
        requireThisHost(local);
        var family = Sockets.family(target.getAddress());
        if (!family.equals(Sockets.family(local.getAddress()))) {
            throw new VerbsException(
                    "There is no route from " + local.getHostString() + " to " + describe(target),
                    "use IPv4 for both addresses, or IPv6 for both.");
        }
        try (var owned = new CloseStack()) {
            var socket = SocketChannel.open(family);
            owned.push(() -> Sockets.close(socket));
            var connection = new ShmConnection(socket.bind(local), target, transport, null);
            owned.transfer();
            return connection;
        } catch (IOException | UnsupportedOperationException e) {
            throw new VerbsException(
                    "shm0 cannot use the address %s: %s."
                            .formatted(local.getHostString(), e.getMessage()),
                    "use 127.0.0.1.");
        }
    }

    @Override
    public MulticastEndpoint openMulticast(
            @Nullable InetAddress source, InetAddress anyGroup, Duration timeout) {
        throw Limits.unsupported("multicast");
    }

    static String describe(InetSocketAddress address) {
        return address.getHostString() + " port " + address.getPort();
    }

    private static void requireSupported(Transport transport) {
        if (transport == Transport.UC) {
            throw new VerbsException("rdma_cm does not connect UC queue pairs.", "use RC or UD.");
        }
    }

    private static void requireThisHost(InetSocketAddress address) {
        if (address.isUnresolved() || !Sockets.isThisHost(address.getAddress())) {
            throw new VerbsException(
                    address.getHostString()
                            + " is not an address of this host, and shm0 reaches no other.",
                    "use 127.0.0.1, or an RDMA device.");
        }
    }
}
