package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_BIND_ADDR;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_LISTEN;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_RESOLVE_ADDR;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_RESOLVE_ROUTE;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_SET_OPTION;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.TimeUnit;
import org.jperftest.bindings.libc_h;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.MulticastEndpoint;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Binds and resolves addresses through librdmacm. */
final class RdmaCm implements ConnectionManager {
    /** The kernel drops requests beyond this, and their senders retry only after seconds. */
    private static final int BACKLOG = 1024;

    private static final InetAddress ANY_IPV4 = InetAddress.ofLiteral("0.0.0.0");

    private static final String USE_RDMA_ADDRESS =
            "use an address on the network of an RDMA port (see `jperftest devices`). A loopback"
                    + " address has no RDMA device, and InfiniBand needs IPoIB.";

    @Override
    public Listener listen(InetSocketAddress address, Transport transport) {
        String action = "listen on " + SocketAddresses.text(address);
        try (var undo = new CloseStack()) {
            var ids = new ArrayList<CmId>();
            CmId first = undo.push(CmId.create(transport));
            ids.add(first);
            // iWARP hands an IPv4 client to an IPv6 listener under a mapped address, for which
            // rdma_cm finds no device. So each family gets a listener of its own.
            if (address.getAddress() instanceof Inet6Address host && host.isAnyLocalAddress()) {
                keepToItsFamily(first, action);
                bind(first, address, action);
                CmId second = undo.push(CmId.create(transport));
                ids.add(second);
                keepToItsFamily(second, action);
                bind(
                        second,
                        new InetSocketAddress(ANY_IPV4, first.localAddress().getPort()),
                        action);
            } else {
                bind(first, address, action);
            }
            for (CmId id : ids) {
                if (RDMA_LISTEN.callInt(id.pointer(), BACKLOG) != 0) {
                    throw addressFailure(RDMA_LISTEN, action, Errno.last());
                }
            }
            var listener = new RdmaCmListener(ids);
            undo.transfer();
            return listener;
        }
    }

    private static void keepToItsFamily(CmId id, String action) {
        try (var arena = Arena.ofConfined()) {
            int error =
                    id.setOption(rdmacm_h.RDMA_OPTION_ID_AFONLY(), arena.allocateFrom(JAVA_INT, 1));
            if (error != 0) {
                throw RDMA_SET_OPTION.failure(action, error);
            }
        }
    }

    @Override
    public Connection resolve(
            @Nullable InetAddress source,
            InetSocketAddress target,
            Transport transport,
            @Nullable Integer typeOfService,
            Duration timeout) {
        long deadline = CmId.deadlineAfter(timeout);
        try (var undo = new CloseStack()) {
            CmId id = undo.push(CmId.create(transport));
            resolveAddress(id, source, target, deadline);
            if (typeOfService != null) {
                setTypeOfService(id, typeOfService);
            }
            resolveRoute(id, target, deadline);
            var connection = new CmConnection(id, null);
            undo.transfer();
            return connection;
        }
    }

    @Override
    public MulticastEndpoint openMulticast(
            @Nullable InetAddress source, InetAddress anyGroup, Duration timeout) {
        try (var undo = new CloseStack()) {
            CmId id = undo.push(CmId.create(Transport.UD));
            if (source != null) {
                bind(id, new InetSocketAddress(source, 0), "bind to " + source.getHostAddress());
            }
            // A bound id has its device, and needs no route to the group.
            if (id.context() == 0) {
                var group = new InetSocketAddress(anyGroup, 0);
                resolveAddress(id, source, group, CmId.deadlineAfter(timeout));
            }
            undo.transfer();
            return new CmMulticast(id);
        }
    }

    private static void bind(CmId id, InetSocketAddress address, String action) {
        try (var arena = Arena.ofConfined()) {
            if (RDMA_BIND_ADDR.callInt(id.pointer(), SocketAddresses.encode(address, arena)) != 0) {
                int errno = Errno.last();
                // The kernel answers so when one of two claims to a port is on the wildcard.
                boolean taken =
                        errno == libc_h.EADDRNOTAVAIL()
                                && address.getPort() != 0
                                && isLocal(address.getAddress());
                throw addressFailure(RDMA_BIND_ADDR, action, taken ? libc_h.EADDRINUSE() : errno);
            }
        }
    }

    private static boolean isLocal(InetAddress address) {
        try {
            return address.isAnyLocalAddress()
                    || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException _) {
            return false;
        }
    }

    private static void resolveAddress(
            CmId id, @Nullable InetAddress source, InetSocketAddress target, long deadline) {
        String action =
                "find an RDMA device that reaches "
                        + target.getHostString()
                        + (source == null ? "" : " from " + source.getHostAddress());
        try (var arena = Arena.ofConfined()) {
            long from =
                    source == null
                            ? 0
                            : SocketAddresses.encode(new InetSocketAddress(source, 0), arena);
            long to = SocketAddresses.encode(target, arena);
            if (RDMA_RESOLVE_ADDR.callInt(id.pointer(), from, to, millisUntil(deadline)) != 0) {
                throw addressFailure(RDMA_RESOLVE_ADDR, action, Errno.last());
            }
        }
        id.expect(rdmacm_h.RDMA_CM_EVENT_ADDR_RESOLVED(), deadline, action, USE_RDMA_ADDRESS);
    }

    private static void resolveRoute(CmId id, InetSocketAddress target, long deadline) {
        String action = "find a route to " + target.getHostString();
        if (RDMA_RESOLVE_ROUTE.callInt(id.pointer(), millisUntil(deadline)) != 0) {
            throw addressFailure(RDMA_RESOLVE_ROUTE, action, Errno.last());
        }
        id.expect(
                rdmacm_h.RDMA_CM_EVENT_ROUTE_RESOLVED(),
                deadline,
                action,
                "check that both ports are active, and on InfiniBand that a subnet manager runs.");
    }

    private static void setTypeOfService(CmId id, int typeOfService) {
        if (typeOfService < 0 || typeOfService > 255) {
            throw new VerbsException(
                    "There is no type of service " + typeOfService + ".", "choose 0 to 255.");
        }
        try (var arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocateFrom(JAVA_BYTE, (byte) typeOfService);
            int error = id.setOption(rdmacm_h.RDMA_OPTION_ID_TOS(), value);
            if (error != 0) {
                throw RDMA_SET_OPTION.failure("set the type of service", error);
            }
        }
    }

    private static int millisUntil(long deadline) {
        long millis = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
        return Math.clamp(millis, 1, Integer.MAX_VALUE);
    }

    private static VerbsException addressFailure(
            NativeFunction function, String action, int errno) {
        String remedy = USE_RDMA_ADDRESS;
        if (errno == libc_h.EADDRINUSE()) {
            remedy = "end the program that has this port, or choose another (-p).";
        } else if (errno == libc_h.EACCES()) {
            remedy = "choose a port above 1023 (-p).";
        }
        return new VerbsException(function.describe(action, errno), remedy);
    }
}
