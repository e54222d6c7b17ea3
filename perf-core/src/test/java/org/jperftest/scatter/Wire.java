package org.jperftest.scatter;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jperftest.host.DevicePort;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.Transport;

/** Two connected queue pairs on one device, and memory at the far one. */
public final class Wire implements Resource {
    private static final Set<Access> ALL =
            Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);
    private static final int RECEIVES = 16;

    public final CompletionQueue sent;
    public final CompletionQueue received;
    public final QueuePair near;
    public final QueuePair far;
    public final MemoryRegion farMemory;
    final Route route;
    private final Requests receives;
    private final CloseStack owned = new CloseStack();

    public Wire(
            Device device,
            InetAddress local,
            Transport transport,
            int depth,
            int pieces,
            long farBytes) {
        DevicePort port = DevicePort.allOf(device).getFirst();
        route =
                port.gid(null, local)
                        .map(entry -> Route.to(1, port.info().lid(), entry.gid(), entry.index()))
                        .orElse(Route.to(1, port.info().lid(), null, 0));
        farMemory = owned.push(device.allocate(farBytes, ALL));
        sent = owned.push(device.createCompletionQueue(depth + 1));
        received = owned.push(device.createCompletionQueue(depth + RECEIVES));
        near =
                owned.push(
                        device.createQueuePair(
                                QueuePairSpec.of(transport, sent, sent, depth, 1)
                                        .withPieces(pieces)
                                        .withInlineBytes(32)));
        var farSpec = QueuePairSpec.of(transport, received, received, depth, RECEIVES);
        far =
                owned.push(
                        device.createQueuePair(
                                transport == Transport.RC
                                        ? farSpec.withRemoteAccess(ALL)
                                        : farSpec));
        int mtu = port.info().activeMtu();
        near.connect(new Peering(route, far.number(), 0, 0, mtu, 1, 1, 1, 18, 7));
        far.connect(new Peering(route, near.number(), 0, 0, mtu, 1, 1, 1, 18, 7));
        receives = far.newReceiveRequests(1);
    }

    public void expect(long offset, int length) {
        receives.buffer(0, farMemory, offset, length);
        receives.post(0, 1);
    }

    static void await(BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left").isPositive();
            LockSupport.parkNanos(10_000);
        }
    }

    @Override
    public void close() {
        owned.close();
    }
}
