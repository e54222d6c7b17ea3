package org.jperftest.verbs.ibverbs;

import java.net.InetSocketAddress;
import java.time.Duration;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Listener;
import org.jspecify.annotations.Nullable;

/** A listening rdma_cm id. */
final class CmListener implements Listener {
    private final CmId id;
    private final InetSocketAddress address;

    CmListener(CmId id) {
        this.id = id;
        address = id.localAddress();
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable Connection next(Duration timeout) {
        long deadline = CmId.deadlineAfter(timeout);
        do {
            // A request's id depends on the listener's channel until it has been adopted.
            synchronized (id) {
                CmEvent event = id.poll();
                if (event != null) {
                    return adopt(event);
                }
            }
        } while (id.sleepUntilEvent(deadline));
        return null;
    }

    private Connection adopt(CmEvent event) {
        if (!event.is(rdmacm_h.RDMA_CM_EVENT_CONNECT_REQUEST())) {
            throw CmId.unexpected(
                    event,
                    "go on listening on " + SocketAddresses.text(address),
                    "read the kernel log (dmesg) to see what became of the device.");
        }
        return new CmConnection(CmId.adopt(event.id(), id.transport), event);
    }

    @Override
    public void close() {
        id.close();
    }
}
