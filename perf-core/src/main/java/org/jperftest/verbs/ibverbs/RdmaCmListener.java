package org.jperftest.verbs.ibverbs;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Listening rdma_cm ids: one, or one for each address family. */
final class RdmaCmListener implements Listener {
    private final List<CmId> ids;
    private final InetSocketAddress address;

    RdmaCmListener(List<CmId> ids) {
        this.ids = ids;
        address = ids.getFirst().localAddress();
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable Connection next(Duration timeout) {
        long deadline = CmId.deadlineAfter(timeout);
        do {
            for (CmId id : ids) {
                // A request's id depends on the listener's channel until it has been adopted.
                synchronized (id) {
                    CmEvent event = id.poll();
                    if (event != null) {
                        return adopt(event, id.transport);
                    }
                }
            }
        } while (CmId.sleepUntilEvent(deadline, ids));
        return null;
    }

    private Connection adopt(CmEvent event, Transport transport) {
        if (!event.is(rdmacm_h.RDMA_CM_EVENT_CONNECT_REQUEST())) {
            throw CmId.unexpected(
                    event,
                    "go on listening on " + SocketAddresses.text(address),
                    "read the kernel log (dmesg) to see what became of the device.");
        }
        return new CmConnection(CmId.adopt(event.id(), transport), event);
    }

    @Override
    public void close() {
        ids.forEach(CmId::close);
    }
}
