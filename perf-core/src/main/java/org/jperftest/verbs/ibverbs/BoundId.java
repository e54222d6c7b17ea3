package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_DESTROY_QP;

import java.lang.foreign.MemorySegment;
import java.util.function.Function;
import org.jperftest.bindings.rdma_ud_param;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CmEndpoint;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** What connections and multicast endpoints share: an id on a device, and its queue pair. */
abstract class BoundId implements CmEndpoint {
    final CmId id;

    private final CloseStack owned = new CloseStack();
    private @Nullable IbvQueuePair queuePair;

    BoundId(CmId id) {
        this.id = owned.push(id);
    }

    @Override
    public final Device openDevice() {
        return IbvDevice.borrowing(id.context());
    }

    @Override
    public final int port() {
        return id.port();
    }

    @Override
    public final QueuePair createQueuePair(Device device, QueuePairSpec spec) {
        IbvQueuePair made =
                attach(
                        device,
                        spec,
                        own -> QueuePairFactory.managed(own, spec, id.pointer(), this::destroy));
        if (id.transport == Transport.UD) {
            made.markConnected();
        }
        return made;
    }

    private void destroy() {
        releaseQueuePair();
        RDMA_DESTROY_QP.call(id.pointer());
    }

    /** Undoes what would keep the queue pair from being destroyed. */
    void releaseQueuePair() {}

    final IbvQueuePair attach(
            Device device, QueuePairSpec spec, Function<IbvDevice, IbvQueuePair> constructor) {
        if (!(device instanceof IbvDevice own) || own.context != id.context()) {
            throw new IllegalArgumentException("Use the device that openDevice() gives.");
        }
        if (spec.transport() != id.transport) {
            throw new IllegalArgumentException("The rdma_cm id is for " + id.transport + ".");
        }
        if (queuePair != null) {
            throw new IllegalStateException("The rdma_cm id already has a queue pair.");
        }
        IbvQueuePair made = owned.push(own.create(() -> constructor.apply(own)));
        queuePair = made;
        return made;
    }

    final IbvQueuePair queuePair() {
        if (queuePair == null) {
            throw new IllegalStateException("Create the queue pair first.");
        }
        queuePair.requireOpen();
        return queuePair;
    }

    final boolean hasQueuePair() {
        return queuePair != null && queuePair.isOpen();
    }

    /** Where an event says that datagrams go. Its address handle is closed with this. */
    final Destination destinationOf(CmEvent event) {
        IbvDevice device = queuePair().device;
        MemorySegment datagram = event.datagram();
        MemorySegment route = rdma_ud_param.ah_attr(datagram);
        return new Destination(
                owned.push(device.create(() -> IbvAddressHandle.create(device, route))),
                rdma_ud_param.qp_num(datagram),
                rdma_ud_param.qkey(datagram));
    }

    @Override
    public void close() {
        owned.close();
    }
}
