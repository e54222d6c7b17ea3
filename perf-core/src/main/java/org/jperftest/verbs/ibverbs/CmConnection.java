package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.jperftest.bindings.ibverbs_h.IBV_QPS_INIT;
import static org.jperftest.bindings.ibverbs_h.IBV_QPS_RTR;
import static org.jperftest.bindings.ibverbs_h.IBV_QPS_RTS;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_ACCEPT;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_CONNECT;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_DISCONNECT;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_ESTABLISH;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_REJECT;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_SET_OPTION;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jperftest.bindings.libc_h;
import org.jperftest.bindings.rdma_conn_param;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionRejectedException;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Either end of an rdma_cm connection. */
final class CmConnection extends BoundId implements Connection {
    /** The InfiniBand CM's reasons for a service that nobody offers, on RC and on UD. */
    private static final int INVALID_SERVICE_ID = 8;

    private static final int SERVICE_UNSUPPORTED = 1;

    /** The count travels in a byte, in which all ones means the device's limit. */
    private static final int MOST_READS = 254;

    private static final String START_THE_SERVER =
            "start the server first, with rdma_cm and on the same port (-p).";

    private enum State {
        NEW,
        CONNECTING,
        ESTABLISHED,
        ENDED
    }

    private final @Nullable CmEvent request;
    private final InetSocketAddress localAddress;
    private final InetSocketAddress remoteAddress;
    private boolean unmanaged;
    private int retryCount = Peering.MAX_RETRY_COUNT;
    private @Nullable Destination destination;
    private volatile State state = State.NEW;
    private volatile boolean peerLeft;

    /** With the connect request on the listening side, and null on the other. */
    CmConnection(CmId id, @Nullable CmEvent request) {
        super(id);
        this.request = request;
        localAddress = id.localAddress();
        remoteAddress = id.remoteAddress();
    }

    @Override
    public InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public QueuePair createUnmanagedQueuePair(Device device, QueuePairSpec spec) {
        if (id.transport != Transport.RC) {
            throw new IllegalStateException("Only an RC queue pair can be unmanaged.");
        }
        IbvQueuePair made = attach(device, spec, own -> QueuePairFactory.inReset(own, spec));
        unmanaged = true;
        Transitions.follow(id.pointer(), made, IBV_QPS_INIT());
        return made;
    }

    @Override
    public boolean setAckTimeout(int code) {
        requireNew();
        Transitions.requireAckTimeout(code);
        if (id.transport != Transport.RC || DeviceQueries.isIwarp(id.context())) {
            return false;
        }
        try (var arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocateFrom(JAVA_BYTE, (byte) code);
            int error = id.setOption(rdmacm_h.RDMA_OPTION_ID_ACK_TIMEOUT(), value);
            if (error != 0 && error != libc_h.ENOSYS()) {
                throw RDMA_SET_OPTION.failure("set the ACK timeout", error);
            }
            return error == 0;
        }
    }

    @Override
    public void setRetryCount(int count) {
        requireNew();
        Transitions.requireRetryCount(count);
        retryCount = count;
    }

    private void requireNew() {
        if (state != State.NEW) {
            throw new IllegalStateException("A connection is made only once.");
        }
    }

    @Override
    public void connect(int reads, Duration timeout) {
        if (request != null) {
            throw new IllegalStateException("A request is accepted, not connected.");
        }
        String action = "connect to " + SocketAddresses.text(remoteAddress);
        begin(RDMA_CONNECT, reads, reads, action);
        CmEvent event = id.await(CmId.deadlineAfter(timeout));
        if (event != null && event.is(rdmacm_h.RDMA_CM_EVENT_CONNECT_RESPONSE())) {
            startUnmanaged();
            RDMA_ESTABLISH.require(action, id.pointer());
        } else if (event == null || !event.is(rdmacm_h.RDMA_CM_EVENT_ESTABLISHED())) {
            throw notConnected(event, action);
        } else if (id.transport == Transport.UD) {
            destination = destinationOf(event);
        }
        established();
    }

    private VerbsException notConnected(@Nullable CmEvent event, String action) {
        boolean datagrams = id.transport == Transport.UD;
        boolean rejected =
                event != null
                        && (event.is(rdmacm_h.RDMA_CM_EVENT_REJECTED())
                                || (datagrams && event.status() > 0));
        if (event == null || !rejected) {
            return CmId.unexpected(
                    event,
                    action,
                    "check that the server runs and is not stopped, and that RDMA traffic reaches"
                            + " it (RoCE v2 uses UDP port 4791).");
        }
        boolean nobody =
                event.status() == (datagrams ? SERVICE_UNSUPPORTED : INVALID_SERVICE_ID)
                        || event.status() == -libc_h.ECONNREFUSED();
        return nobody
                ? new ConnectionRejectedException(
                        "Cannot " + action + ": nobody is listening (" + event + ").",
                        START_THE_SERVER)
                : new ConnectionRejectedException(
                        "Cannot " + action + ": the server refused (" + event + ").",
                        "look at the server's output; it may be busy with another client.");
    }

    @Override
    public void accept(int reads, Duration timeout) {
        if (request == null) {
            throw new IllegalStateException("Only a listener's request can be accepted.");
        }
        String action = "accept " + SocketAddresses.text(remoteAddress);
        if (id.transport == Transport.UD) {
            begin(RDMA_ACCEPT, 0, 0, action); // a lookup, which the peer does not confirm
        } else {
            if (unmanaged) {
                startUnmanaged();
            }
            MemorySegment asked = request.connection();
            begin(
                    RDMA_ACCEPT,
                    Math.min(reads, Byte.toUnsignedInt(rdma_conn_param.responder_resources(asked))),
                    Math.min(reads, Byte.toUnsignedInt(rdma_conn_param.initiator_depth(asked))),
                    action);
            id.expect(
                    rdmacm_h.RDMA_CM_EVENT_ESTABLISHED(),
                    CmId.deadlineAfter(timeout),
                    action,
                    "look at the client's output: it gave up or stopped while connecting.");
        }
        established();
    }

    private void begin(NativeFunction function, int incoming, int outgoing, String action) {
        requireNew();
        IbvQueuePair queuePair = queuePair();
        DeviceInfo info = queuePair.device.info();
        try (var arena = Arena.ofConfined()) {
            MemorySegment param = rdma_conn_param.allocate(arena);
            rdma_conn_param.responder_resources(param, within(incoming, info.maxIncomingReads()));
            rdma_conn_param.initiator_depth(param, within(outgoing, info.maxOutgoingReads()));
            rdma_conn_param.retry_count(param, (byte) retryCount);
            rdma_conn_param.rnr_retry_count(param, Transitions.ENDLESS_RNR_RETRY);
            rdma_conn_param.qp_num(param, queuePair.number());
            rdma_conn_param.srq(param, (byte) (queuePair.spec().sharedReceives() == null ? 0 : 1));
            if (function.callInt(id.pointer(), param.address()) != 0) {
                int errno = Errno.last();
                // siw makes its TCP connection within the call.
                throw errno == libc_h.ECONNREFUSED()
                        ? new ConnectionRejectedException(
                                function.describe(action, errno), START_THE_SERVER)
                        : function.failure(action, errno);
            }
        }
        state = State.CONNECTING;
    }

    private static byte within(int reads, int limit) {
        return (byte) Math.clamp(reads, 0, Math.min(limit, MOST_READS));
    }

    /** INIT comes again because only now are the access rights known. */
    private void startUnmanaged() {
        Transitions.follow(id.pointer(), queuePair(), IBV_QPS_INIT(), IBV_QPS_RTR(), IBV_QPS_RTS());
    }

    private void established() {
        queuePair().markConnected();
        state = State.ESTABLISHED;
    }

    @Override
    public Destination destination() {
        if (destination == null) {
            throw new IllegalStateException("Only a connected UD client has a destination.");
        }
        return destination;
    }

    @Override
    public boolean isDisconnected() {
        // On an established connection every event ends it: a disconnect, or the device's removal.
        if (state == State.ESTABLISHED && !peerLeft && id.poll() != null) {
            peerLeft = true;
        }
        return peerLeft || state == State.ENDED;
    }

    @Override
    public synchronized void disconnect() {
        if (state != State.ESTABLISHED) {
            return;
        }
        state = State.ENDED;
        if (id.transport == Transport.RC) {
            // This fails only if the connection has already ended.
            RDMA_DISCONNECT.call(id.pointer());
        }
        if ((unmanaged || id.transport == Transport.UD) && hasQueuePair()) {
            Transitions.toError(queuePair());
        }
    }

    @Override
    public synchronized void close() {
        try {
            if (request != null && state == State.NEW) {
                RDMA_REJECT.call(id.pointer(), 0, 0);
            }
            disconnect();
        } finally {
            state = State.ENDED;
            super.close();
        }
    }
}
