package org.jperftest.channel;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jperftest.pool.ReceivePool;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.ConnectionRejectedException;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** A link over a control queue pair that rdma_cm connects, as perftest's -R and -z have it. */
public final class CmLink implements Link {
    private static final int CHUNK_BYTES = 2048;
    private static final int RECEIVES = 16;

    /**
     * iWARP ends the connection when a chunk finds no receive, so a long message must fit whole.
     */
    private static final int IWARP_RECEIVES = 512;

    private static final int NAP_MILLIS = 50;
    private static final int SHORTEST_RNR_TIMER = 1;

    private final ConnectionManager manager;
    private final Connection connection;
    private final Duration timeout;
    private final CloseStack resources;
    private final Device device;
    private final CompletionChannel events;
    private final CompletionQueue sent;
    private final CompletionQueue arrived;
    private final QueuePair queuePair;
    private final MemoryRegion sendBuffer;
    private final SendRequests send;
    private final ReceivePool receives;
    private ByteBuffer unread = ByteBuffer.allocate(0);
    private volatile boolean severed;

    /** Whether this is a request that the first read has yet to accept. */
    private boolean requested;

    private CmLink(
            ConnectionManager manager, Connection connection, Duration timeout, boolean requested) {
        this.requested = requested;
        this.manager = manager;
        this.connection = connection;
        this.timeout = timeout;
        try (var owned = new CloseStack()) {
            owned.push(connection);
            device = owned.push(connection.openDevice());
            owned.push(connection); // Again, since its queue pair must go before the device.
            events = device.createCompletionChannel();
            sent = device.createCompletionQueue(1);
            int depth = device.info().iwarp() ? IWARP_RECEIVES : RECEIVES;
            arrived = device.createCompletionQueue(depth, 1, events);
            try {
                queuePair =
                        connection.createQueuePair(
                                device, QueuePairSpec.of(Transport.RC, sent, arrived, 1, depth));
            } catch (VerbsException e) {
                // rdma_cm gives no queue pair to a request that its client has withdrawn.
                throw requested ? Failure.of(e).as(Problem.Kind.PEER_LOST) : e;
            }
            sendBuffer = device.allocate(CHUNK_BYTES, Set.of());
            send = queuePair.newSendRequests(1);
            send.flags(0, true, false);
            receives = ReceivePool.allocate(device, queuePair, depth, CHUNK_BYTES);
            resources = owned.transfer();
        }
    }

    /** Connects, and tries again for the length of the timeout while nobody listens. */
    public static CmLink connect(
            ConnectionManager manager,
            InetSocketAddress server,
            Duration timeout,
            BooleanSupplier interrupted) {
        return connect(manager, null, server, timeout, interrupted);
    }

    /** The same from a local address, or with null from the one that the routing table gives. */
    public static CmLink connect(
            ConnectionManager manager,
            @Nullable InetAddress source,
            InetSocketAddress server,
            Duration timeout,
            BooleanSupplier interrupted) {
        var redial = new Redial(timeout, interrupted);
        while (true) {
            var link =
                    new CmLink(
                            manager,
                            manager.resolve(source, server, Transport.RC, null, timeout),
                            timeout,
                            false);
            try (var undo = new CloseStack()) {
                undo.push(link);
                link.connection.connect(0, timeout);
                link.shortenRnrTimer();
                undo.transfer();
                return link;
            } catch (ConnectionRejectedException e) {
                if (!redial.again()) {
                    throw e;
                }
            }
        }
    }

    /** The first read accepts the request, so a client that stalls holds up only its own thread. */
    static CmLink accept(ConnectionManager manager, Connection request, Duration timeout) {
        return new CmLink(manager, request, timeout, true);
    }

    private void shortenRnrTimer() {
        if (!device.info().iwarp()) {
            queuePair.setMinRnrTimer(SHORTEST_RNR_TIMER);
        }
    }

    public ConnectionManager manager() {
        return manager;
    }

    /** The control connection, whose device and addresses the data connections share. */
    public Connection connection() {
        return connection;
    }

    public String deviceName() {
        return device.info().name();
    }

    @Override
    public boolean write(byte[] message) {
        for (int at = 0; at < message.length; at += CHUNK_BYTES) {
            if (severed || !sendChunk(message, at, Math.min(CHUNK_BYTES, message.length - at))) {
                severed = true;
                return false;
            }
        }
        return true;
    }

    private boolean sendChunk(byte[] message, int from, int length) {
        MemorySegment.copy(message, from, sendBuffer.segment(), ValueLayout.JAVA_BYTE, 0, length);
        send.buffer(0, sendBuffer, 0, length);
        send.post(0, 1);
        long start = System.nanoTime();
        while (sent.poll() == 0) {
            if (severed || System.nanoTime() - start > timeout.toNanos()) {
                return false;
            }
            LockSupport.parkNanos(20_000);
        }
        return sent.succeeded(0);
    }

    @Override
    public int read(byte[] into, int offset, int length, int timeoutMillis) {
        if (requested) {
            requested = false;
            connection.accept(0, timeout);
            shortenRnrTimer();
        }
        long start = System.nanoTime();
        while (!unread.hasRemaining()) {
            // Asked first, so that what the peer sent before it left is still found.
            boolean gone = severed || connection.isDisconnected();
            arrived.arm();
            if (arrived.poll() > 0) {
                if (!arrived.succeeded(0)) {
                    return CLOSED;
                }
                takeArrival();
                continue;
            }
            long left = timeoutMillis - (System.nanoTime() - start) / 1_000_000;
            if (gone || left <= 0) {
                return gone ? CLOSED : 0;
            }
            events.await((int) Math.min(left, NAP_MILLIS));
        }
        int count = Math.min(length, unread.remaining());
        unread.get(into, offset, count);
        return count;
    }

    private void takeArrival() {
        long id = arrived.id(0);
        unread =
                ByteBuffer.wrap(
                        receives.buffer(id)
                                .asSlice(0, arrived.byteCount(0))
                                .toArray(ValueLayout.JAVA_BYTE));
        receives.release(id);
    }

    @Override
    public void unread(byte[] bytes) {
        unread =
                ByteBuffer.allocate(bytes.length + unread.remaining())
                        .put(bytes)
                        .put(unread)
                        .flip();
    }

    @Override
    public void sever() {
        severed = true;
    }

    @Override
    public CmLink overRdmaCm() {
        return this;
    }

    @Override
    public InetAddress localAddress() {
        return connection.localAddress().getAddress();
    }

    @Override
    public InetAddress peerAddress() {
        return connection.remoteAddress().getAddress();
    }

    @Override
    public void close() {
        resources.close();
    }
}
