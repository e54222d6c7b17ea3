package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.ExtendedVerb.CREATE_QP_EX;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CREATE_QP;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_DESTROY_QP;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_CREATE_QP;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_CREATE_QP_EX;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.LongUnaryOperator;
import org.jperftest.bindings.ibv_qp_cap;
import org.jperftest.bindings.ibv_qp_init_attr_ex;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.bindings.libc_h;
import org.jperftest.bindings.rdma_cm_id;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.SharedReceiveQueue;
import org.jperftest.verbs.ThreadDomain;
import org.jperftest.verbs.Transport;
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
        long context = device.context;
        long domain = domainOf(device, spec);
        return create(
                device,
                spec,
                IBV_CREATE_QP,
                init -> IBV_CREATE_QP.call(domain, init),
                init -> CREATE_QP_EX.call(context, context, init),
                null);
    }

    /** One that an rdma_cm id moves through its states, and that {@code destructor} destroys. */
    static IbvQueuePair managed(
            IbvDevice device, QueuePairSpec spec, long id, Resource destructor) {
        long domain = domainOf(device, spec);
        return create(
                device,
                spec,
                RDMA_CREATE_QP,
                init -> queuePairOf(id, RDMA_CREATE_QP.callInt(id, domain, init)),
                init -> queuePairOf(id, RDMA_CREATE_QP_EX.callInt(id, init)),
                destructor);
    }

    private static long queuePairOf(long id, int result) {
        return result == 0 ? NativeMemory.getLong(id + rdma_cm_id.qp$offset()) : 0;
    }

    private static long domainOf(IbvDevice device, QueuePairSpec spec) {
        return spec.threadDomain().equals(ThreadDomain.NONE)
                ? device.protectionDomain
                : device.own(spec.threadDomain(), IbvThreadDomain.class).pointer;
    }

    /** No attribute lists the transports, so ask for the smallest queue pair. */
    static boolean exists(IbvDevice device, Transport transport) {
        if (device.info().iwarp()) {
            return transport == Transport.RC;
        }
        try (var arena = Arena.ofConfined();
                var queue = device.createCompletionQueue(2)) {
            MemorySegment init =
                    describe(device, QueuePairSpec.of(transport, queue, queue, 1, 1), 0, arena);
            long pointer = IBV_CREATE_QP.call(device.protectionDomain, init.address());
            if (pointer == 0) {
                return Errno.last() != libc_h.EINVAL() && Errno.last() != libc_h.EOPNOTSUPP();
            }
            IBV_DESTROY_QP.call(pointer);
            return true;
        }
    }

    /**
     * No attribute gives the inline limit, so ask for less until the device agrees.
     *
     * <p>mlx5 sizes each entry of a plain send queue for the binding of a memory window, four times
     * what our requests need. So a queue that is refused is asked for again with our opcodes
     * declared, which not every provider takes.
     */
    private static IbvQueuePair create(
            IbvDevice device,
            QueuePairSpec spec,
            NativeFunction function,
            LongUnaryOperator plain,
            LongUnaryOperator declaring,
            @Nullable Resource destructor) {
        requireWithinLimits(device, spec);
        try (var arena = Arena.ofConfined()) {
            for (int inline = spec.inlineBytes(); ; inline = nextLower(inline)) {
                MemorySegment init = describe(device, spec, inline, arena);
                long pointer = plain.applyAsLong(init.address());
                int errno = Errno.last();
                if (pointer == 0 && CREATE_QP_EX.existsOn(device.context)) {
                    init = declareOpcodes(device, spec, describe(device, spec, inline, arena));
                    pointer = declaring.applyAsLong(init.address());
                }
                if (pointer != 0) {
                    int granted = ibv_qp_cap.max_inline_data(ibv_qp_init_attr_ex.cap(init));
                    int usable = Math.min(granted, spec.inlineBytes());
                    return new IbvQueuePair(device, pointer, spec, usable, destructor);
                }
                if (inline == 0) {
                    throw refusal(device, spec, function, errno);
                }
            }
        }
    }

    private static MemorySegment declareOpcodes(
            IbvDevice device, QueuePairSpec spec, MemorySegment init) {
        long opcodes = ibverbs_h.IBV_QP_EX_WITH_SEND() | ibverbs_h.IBV_QP_EX_WITH_SEND_WITH_IMM();
        if (spec.transport() != Transport.UD) {
            opcodes |=
                    ibverbs_h.IBV_QP_EX_WITH_RDMA_WRITE()
                            | ibverbs_h.IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM();
        }
        if (spec.transport() == Transport.RC) {
            opcodes |= ibverbs_h.IBV_QP_EX_WITH_RDMA_READ();
        }
        if (spec.transport() == Transport.RC && device.info().atomics()) {
            opcodes |=
                    ibverbs_h.IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD()
                            | ibverbs_h.IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP();
        }
        ibv_qp_init_attr_ex.comp_mask(
                init,
                ibverbs_h.IBV_QP_INIT_ATTR_PD() | ibverbs_h.IBV_QP_INIT_ATTR_SEND_OPS_FLAGS());
        ibv_qp_init_attr_ex.pd(init, MemorySegment.ofAddress(domainOf(device, spec)));
        ibv_qp_init_attr_ex.send_ops_flags(init, opcodes);
        return init;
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
        // max_qp_wr is the smaller of the two queues' limits, so a deeper receive queue may be had.
        if (spec.receiveDepth() < 0) {
            requireReceiveDepth(device, spec);
        }
        device.requireWithin(
                "pieces in a request", spec.pieces(), info.maxPieces(), "the number of pieces");
    }

    private static void requireReceiveDepth(IbvDevice device, QueuePairSpec spec) {
        device.requireWithin(
                "requests in a receive queue",
                spec.sharedReceives() == null ? spec.receiveDepth() : 0,
                device.info().maxQueueDepth(),
                "--rx-depth");
    }

    /** An {@code ibv_qp_init_attr_ex}, whose start is the plain {@code ibv_qp_init_attr}. */
    private static MemorySegment describe(
            IbvDevice device, QueuePairSpec spec, int inline, Arena arena) {
        MemorySegment init = ibv_qp_init_attr_ex.allocate(arena);
        ibv_qp_init_attr_ex.qp_type(init, Codes.of(spec.transport()));
        ibv_qp_init_attr_ex.send_cq(init, pointerTo(device, spec.sendCompletions()));
        ibv_qp_init_attr_ex.recv_cq(init, pointerTo(device, spec.receiveCompletions()));
        MemorySegment capacity = ibv_qp_init_attr_ex.cap(init);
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
            ibv_qp_init_attr_ex.srq(init, MemorySegment.ofAddress(pointer));
        }
        return init;
    }

    private static MemorySegment pointerTo(IbvDevice device, CompletionQueue queue) {
        return MemorySegment.ofAddress(device.own(queue, IbvCompletionQueue.class).pointer);
    }

    private static VerbsException refusal(
            IbvDevice device, QueuePairSpec spec, NativeFunction function, int errno) {
        if (errno != libc_h.ENOMEM() && !device.supports(spec.transport())) {
            return new VerbsException(
                    device.name() + " has no " + spec.transport() + " queue pairs.",
                    "choose another connection type (-c).");
        }
        requireReceiveDepth(device, spec);
        String action =
                "create a %s queue pair for %s sends and %s receives on %s"
                        .formatted(
                                spec.transport(),
                                spec.sendDepth(),
                                spec.receiveDepth(),
                                device.name());
        String options = "--tx-depth, --rx-depth or --qp";
        return errno == libc_h.EINVAL()
                ? new VerbsException(
                        function.describe(action, errno),
                        "lower "
                                + options
                                + ": max_qp_wr is reached only by the smallest requests.")
                : Diagnoses.pinning(device, function, action, errno, options);
    }
}
