package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CREATE_QP;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_CREATE_QP;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.LongUnaryOperator;
import org.jperftest.bindings.ibv_qp_cap;
import org.jperftest.bindings.ibv_qp_init_attr;
import org.jperftest.bindings.libc_h;
import org.jperftest.bindings.rdma_cm_id;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.SharedReceiveQueue;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Makes queue pairs, with plain verbs or through rdma_cm. */
final class QueuePairFactory {
    /** No adapter's limit is known to be higher. */
    private static final int LARGEST_INLINE = 1024;

    private static final int INLINE_STEP = 16;

    private QueuePairFactory() {}

    /** In the INIT state, where it takes receives. */
    static IbvQueuePair initialized(IbvDevice device, QueuePairSpec spec) {
        if (device.info().iwarp()) {
            throw new VerbsException(
                    device.name() + " is an iWARP device, which connects only through rdma_cm.",
                    "add -R on both ends.");
        }
        try (var undo = new CloseStack()) {
            IbvQueuePair queuePair = undo.push(inReset(device, spec));
            Transitions.toInit(queuePair);
            undo.transfer();
            return queuePair;
        }
    }

    static IbvQueuePair inReset(IbvDevice device, QueuePairSpec spec) {
        LongUnaryOperator constructor = init -> IBV_CREATE_QP.call(device.protectionDomain, init);
        return create(device, spec, IBV_CREATE_QP, constructor, null);
    }

    /** One that an rdma_cm id moves through its states, and that {@code destructor} destroys. */
    static IbvQueuePair managed(
            IbvDevice device, QueuePairSpec spec, long id, Resource destructor) {
        LongUnaryOperator constructor =
                init ->
                        RDMA_CREATE_QP.callInt(id, device.protectionDomain, init) == 0
                                ? NativeMemory.getLong(id + rdma_cm_id.qp$offset())
                                : 0;
        return create(device, spec, RDMA_CREATE_QP, constructor, destructor);
    }

    /** No attribute gives the inline limit, so ask for less until the device agrees. */
    private static IbvQueuePair create(
            IbvDevice device,
            QueuePairSpec spec,
            NativeFunction function,
            LongUnaryOperator constructor,
            @Nullable Resource destructor) {
        requireWithinLimits(device, spec);
        try (var arena = Arena.ofConfined()) {
            for (int inline = spec.inlineBytes(); ; inline = nextLower(inline)) {
                MemorySegment init = describe(device, spec, inline, arena);
                long pointer = constructor.applyAsLong(init.address());
                if (pointer != 0) {
                    int granted = ibv_qp_cap.max_inline_data(ibv_qp_init_attr.cap(init));
                    int usable = Math.min(granted, spec.inlineBytes());
                    return new IbvQueuePair(device, pointer, spec, usable, destructor);
                }
                if (inline == 0) {
                    throw refusal(device, spec, function, Errno.last());
                }
            }
        }
    }

    private static int nextLower(int inline) {
        return Math.min(LARGEST_INLINE, (inline - 1) / INLINE_STEP * INLINE_STEP);
    }

    private static void requireWithinLimits(IbvDevice device, QueuePairSpec spec) {
        if (spec.pieces() < 1 || spec.inlineBytes() < 0) {
            throw new IllegalArgumentException("Pieces start at 1, and the inline size at 0.");
        }
        DeviceInfo info = device.info();
        device.requireWithin(
                "requests in a send queue", spec.sendDepth(), info.maxQueueDepth(), "--tx-depth");
        device.requireWithin(
                "requests in a receive queue",
                spec.sharedReceives() == null ? spec.receiveDepth() : 0,
                info.maxQueueDepth(),
                "--rx-depth");
        device.requireWithin(
                "pieces in a request", spec.pieces(), info.maxPieces(), "the number of pieces");
    }

    private static MemorySegment describe(
            IbvDevice device, QueuePairSpec spec, int inline, Arena arena) {
        MemorySegment init = ibv_qp_init_attr.allocate(arena);
        ibv_qp_init_attr.qp_type(init, Codes.of(spec.transport()));
        ibv_qp_init_attr.send_cq(init, pointerTo(device, spec.sendCompletions()));
        ibv_qp_init_attr.recv_cq(init, pointerTo(device, spec.receiveCompletions()));
        MemorySegment capacity = ibv_qp_init_attr.cap(init);
        // Not every provider takes an empty queue.
        ibv_qp_cap.max_send_wr(capacity, Math.max(1, spec.sendDepth()));
        ibv_qp_cap.max_send_sge(capacity, spec.pieces());
        ibv_qp_cap.max_inline_data(capacity, inline);
        SharedReceiveQueue shared = spec.sharedReceives();
        if (shared == null) {
            ibv_qp_cap.max_recv_wr(capacity, Math.max(1, spec.receiveDepth()));
            ibv_qp_cap.max_recv_sge(capacity, spec.pieces());
        } else {
            long pointer = device.own(shared, IbvSharedReceiveQueue.class).pointer;
            ibv_qp_init_attr.srq(init, MemorySegment.ofAddress(pointer));
        }
        return init;
    }

    private static MemorySegment pointerTo(IbvDevice device, CompletionQueue queue) {
        return MemorySegment.ofAddress(device.own(queue, IbvCompletionQueue.class).pointer);
    }

    private static VerbsException refusal(
            IbvDevice device, QueuePairSpec spec, NativeFunction function, int errno) {
        String action =
                "create a "
                        + spec.transport()
                        + " queue pair for "
                        + spec.sendDepth()
                        + " sends and "
                        + spec.receiveDepth()
                        + " receives on "
                        + device.name();
        String options = "--tx-depth, --rx-depth or --qp";
        return errno == libc_h.EINVAL()
                ? new VerbsException(
                        function.describe(action, errno),
                        "try another connection type (-c), or lower " + options + ".")
                : Diagnoses.pinning(device, function, action, errno, options);
    }
}
