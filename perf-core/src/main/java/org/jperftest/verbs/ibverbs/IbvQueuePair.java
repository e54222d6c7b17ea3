package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_QUERY_QP;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.ibv_ah_attr;
import org.jperftest.bindings.ibv_context_ops;
import org.jperftest.bindings.ibv_qp;
import org.jperftest.bindings.ibv_qp_attr;
import org.jperftest.bindings.ibv_qp_init_attr;
import org.jperftest.bindings.ibv_recv_wr;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** An {@code ibv_qp}. */
final class IbvQueuePair extends WorkQueue implements QueuePair {
    private final QueuePairSpec spec;
    private final int number;
    private final int inlineBytes;

    /** How rdma_cm destroys a queue pair that it made. */
    private final @Nullable Resource destructor;

    private boolean connected;

    IbvQueuePair(
            IbvDevice device,
            long pointer,
            QueuePairSpec spec,
            int inlineBytes,
            @Nullable Resource destructor) {
        super(device, Kind.QUEUE_PAIR, pointer);
        this.spec = spec;
        this.inlineBytes = inlineBytes;
        this.destructor = destructor;
        number = NativeMemory.getInt(pointer + ibv_qp.qp_num$offset());
    }

    @Override
    public int number() {
        return number;
    }

    @Override
    public QueuePairSpec spec() {
        return spec;
    }

    @Override
    public int inlineBytes() {
        return inlineBytes;
    }

    @Override
    public SendRequests newSendRequests(int count) {
        return newList(arena -> new IbvSendRequests(this, count, arena));
    }

    @Override
    public Requests newReceiveRequests(int count) {
        if (spec.sharedReceives() != null) {
            throw new IllegalStateException("Post receives to the shared receive queue.");
        }
        long post = ibv_context_ops.post_recv$offset();
        long bytes = ibv_recv_wr.sizeof();
        return newList(arena -> new IbvRequests(this, post, bytes, count, spec.pieces(), arena));
    }

    @Override
    public void connect(Peering peering) {
        requireOpen();
        if (connected || destructor != null) {
            throw new IllegalStateException("The queue pair is connected, or is rdma_cm's.");
        }
        Transitions.toReadyToReceive(this, peering);
        Transitions.toReadyToSend(this, peering);
        markConnected();
    }

    void markConnected() {
        connected = true;
    }

    boolean canSend() {
        return connected;
    }

    @Override
    public void setMinRnrTimer(int code) {
        requireOpen();
        if (!connected || spec.transport() != Transport.RC) {
            throw new IllegalStateException("Only a connected RC queue pair has an RNR timer.");
        }
        // iWARP never retries a send that found no receive.
        if (!device.info().iwarp()) {
            Transitions.setMinRnrTimer(this, code);
        }
    }

    @Override
    public int staticRate() {
        synchronized (device) {
            requireOpen();
            try (var arena = Arena.ofConfined()) {
                MemorySegment attr = ibv_qp_attr.allocate(arena);
                long unused = ibv_qp_init_attr.allocate(arena).address();
                String action = "query a queue pair on " + device.name();
                IBV_QUERY_QP.require(
                        action, pointer, attr.address(), ibverbs_h.IBV_QP_AV(), unused);
                return Byte.toUnsignedInt(ibv_ah_attr.static_rate(ibv_qp_attr.ah_attr(attr)));
            }
        }
    }

    @Override
    void destroy() {
        if (destructor == null) {
            super.destroy();
        } else {
            destructor.close();
        }
    }
}
