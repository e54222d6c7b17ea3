package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CREATE_SRQ;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.ibv_context_ops;
import org.jperftest.bindings.ibv_recv_wr;
import org.jperftest.bindings.ibv_srq_attr;
import org.jperftest.bindings.ibv_srq_init_attr;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.SharedReceiveQueue;
import org.jperftest.verbs.VerbsException;

/** An {@code ibv_srq}. */
final class IbvSharedReceiveQueue extends WorkQueue implements SharedReceiveQueue {
    private static final int PIECES = 1;

    private IbvSharedReceiveQueue(IbvDevice device, long pointer) {
        super(device, Kind.SHARED_RECEIVE_QUEUE, pointer);
    }

    static IbvSharedReceiveQueue create(IbvDevice device, int depth) {
        if (!device.supports(Capability.SHARED_RECEIVE_QUEUE)) {
            throw new VerbsException(
                    device.name() + " has no shared receive queues.",
                    "give each queue pair its own (leave out --use-srq).");
        }
        device.requireWithin(
                "requests in a shared receive queue",
                depth,
                device.queries.maxSharedDepth,
                "--rx-depth");
        try (var arena = Arena.ofConfined()) {
            MemorySegment init = ibv_srq_init_attr.allocate(arena);
            ibv_srq_attr.max_wr(ibv_srq_init_attr.attr(init), depth);
            ibv_srq_attr.max_sge(ibv_srq_init_attr.attr(init), PIECES);
            long pointer = IBV_CREATE_SRQ.call(device.protectionDomain, init.address());
            if (pointer == 0) {
                int errno = Errno.last();
                String action = "create a shared receive queue on " + device.name();
                throw Diagnoses.pinning(device, IBV_CREATE_SRQ, action, errno, "--rx-depth");
            }
            return new IbvSharedReceiveQueue(device, pointer);
        }
    }

    @Override
    public Requests newReceiveRequests(int count) {
        long post = ibv_context_ops.post_srq_recv$offset();
        return newList(
                arena -> new IbvRequests(this, post, ibv_recv_wr.sizeof(), count, PIECES, arena));
    }
}
