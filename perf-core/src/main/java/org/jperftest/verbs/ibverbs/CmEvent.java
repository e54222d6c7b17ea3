package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_EVENT_STR;

import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.rdma_cm_event;

/** A copy of an {@code rdma_cm_event}, so that the original can be acknowledged at once. */
final class CmEvent {
    private final MemorySegment copy =
            MemorySegment.ofArray(new long[(int) Math.ceilDiv(rdma_cm_event.sizeof(), Long.BYTES)]);

    CmEvent(long event) {
        copy.copyFrom(NativeMemory.struct(event, rdma_cm_event.layout()));
    }

    boolean is(int type) {
        return rdma_cm_event.event(copy) == type;
    }

    /** A negated errno, or a positive reason from the peer's connection manager. */
    int status() {
        return rdma_cm_event.status(copy);
    }

    /** On a connect request, the new id. */
    long id() {
        return rdma_cm_event.id(copy).address();
    }

    /** The {@code rdma_conn_param}, as seen from this side. */
    MemorySegment connection() {
        return rdma_cm_event.param.conn(rdma_cm_event.param(copy));
    }

    /** The {@code rdma_ud_param}. */
    MemorySegment datagram() {
        return rdma_cm_event.param.ud(rdma_cm_event.param(copy));
    }

    @Override
    public String toString() {
        String name = NativeMemory.string(RDMA_EVENT_STR.call(rdma_cm_event.event(copy)));
        return name + (status() < 0 ? ": " + Errno.text(status()) : ", status " + status());
    }
}
