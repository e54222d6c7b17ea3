package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.jperftest.bindings.ibverbs_h.IBV_QPS_ERR;
import static org.jperftest.bindings.ibverbs_h.IBV_QPS_INIT;
import static org.jperftest.bindings.ibverbs_h.IBV_QPS_RTR;
import static org.jperftest.bindings.ibverbs_h.IBV_QPS_RTS;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_ACCESS_FLAGS;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_AV;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_DEST_QPN;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_MAX_DEST_RD_ATOMIC;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_MAX_QP_RD_ATOMIC;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_MIN_RNR_TIMER;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_PATH_MTU;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_PKEY_INDEX;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_PORT;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_QKEY;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_RETRY_CNT;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_RNR_RETRY;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_RQ_PSN;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_SQ_PSN;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_STATE;
import static org.jperftest.bindings.ibverbs_h.IBV_QP_TIMEOUT;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_MODIFY_QP;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_INIT_QP_ATTR;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.function.ToIntFunction;
import org.jperftest.bindings.ibv_qp_attr;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/** Moves a queue pair through its states. Adapters insist on each transport's exact mask. */
final class Transitions {
    static final byte ENDLESS_RNR_RETRY = 7;

    private static final int PSN_MASK = 0xffffff;
    private static final int LARGEST_TIMER_CODE = 31;

    private Transitions() {}

    static void toInit(IbvQueuePair queuePair) {
        QueuePairSpec spec = queuePair.spec();
        int partitions = queuePair.device.port(spec.port()).partitionKeys();
        queuePair.device.requireWithin(
                "as the partition key index",
                spec.partitionIndex(),
                Math.max(0, partitions - 1),
                "--pkey_index");
        require(queuePair, "initialize", modify(queuePair, attr -> init(spec, attr)));
    }

    private static int init(QueuePairSpec spec, MemorySegment attr) {
        ibv_qp_attr.qp_state(attr, IBV_QPS_INIT());
        ibv_qp_attr.port_num(attr, (byte) spec.port());
        ibv_qp_attr.pkey_index(attr, (short) spec.partitionIndex());
        int mask = IBV_QP_STATE() | IBV_QP_PORT() | IBV_QP_PKEY_INDEX();
        if (spec.transport() == Transport.UD) {
            ibv_qp_attr.qkey(attr, spec.queueKey());
            return mask | IBV_QP_QKEY();
        }
        var rights =
                spec.transport() == Transport.RC
                        ? EnumSet.of(Access.REMOTE_WRITE, Access.REMOTE_READ, Access.REMOTE_ATOMIC)
                        : EnumSet.of(Access.REMOTE_WRITE);
        rights.retainAll(spec.remoteAccess());
        ibv_qp_attr.qp_access_flags(attr, Codes.of(rights));
        return mask | IBV_QP_ACCESS_FLAGS();
    }

    static void toReadyToReceive(IbvQueuePair queuePair, Peering peering) {
        if (queuePair.spec().transport() == Transport.RC) {
            requireWithinLimits(queuePair.device, peering);
        }
        int error = modify(queuePair, attr -> readyToReceive(queuePair, peering, attr));
        if (error != 0) {
            throw Diagnoses.route(queuePair.device, IBV_MODIFY_QP, peering.route(), error);
        }
    }

    private static void requireWithinLimits(IbvDevice device, Peering peering) {
        device.requireWithin(
                "incoming reads", peering.incomingReads(), device.info().maxIncomingReads(), "-o");
        device.requireWithin(
                "outgoing reads", peering.outgoingReads(), device.info().maxOutgoingReads(), "-o");
        device.requireWithin("as the timeout code", peering.ackTimeout(), LARGEST_TIMER_CODE, "-u");
        requireRetryCount(peering.retryCount());
    }

    static void requireAckTimeout(int code) {
        if (code < 0 || code > LARGEST_TIMER_CODE) {
            throw new VerbsException(
                    "There is no timeout code " + code + ".", "choose 0 to 31 (-u).");
        }
    }

    static void requireRetryCount(int count) {
        if (count < 0 || count > Peering.MAX_RETRY_COUNT) {
            throw new VerbsException("There is no retry count of " + count + ".", "choose 0 to 7.");
        }
    }

    private static int readyToReceive(IbvQueuePair queuePair, Peering peering, MemorySegment attr) {
        Transport transport = queuePair.spec().transport();
        ibv_qp_attr.qp_state(attr, IBV_QPS_RTR());
        int mask = IBV_QP_STATE();
        if (transport != Transport.UD) {
            IbvAddressHandle.describe(queuePair.device, peering.route(), ibv_qp_attr.ah_attr(attr));
            ibv_qp_attr.path_mtu(attr, Codes.mtuCode(peering.mtu()));
            ibv_qp_attr.dest_qp_num(attr, peering.remoteQueuePair());
            ibv_qp_attr.rq_psn(attr, peering.remotePsn() & PSN_MASK);
            mask |= IBV_QP_AV() | IBV_QP_PATH_MTU() | IBV_QP_DEST_QPN() | IBV_QP_RQ_PSN();
        }
        if (transport == Transport.RC) {
            ibv_qp_attr.max_dest_rd_atomic(attr, (byte) peering.incomingReads());
            mask |= IBV_QP_MAX_DEST_RD_ATOMIC() | rnrTimer(peering.minRnrTimer(), attr);
        }
        return mask;
    }

    static void toReadyToSend(IbvQueuePair queuePair, Peering peering) {
        Transport transport = queuePair.spec().transport();
        require(queuePair, "start", modify(queuePair, a -> readyToSend(transport, peering, a)));
    }

    private static int readyToSend(Transport transport, Peering peering, MemorySegment attr) {
        ibv_qp_attr.qp_state(attr, IBV_QPS_RTS());
        ibv_qp_attr.sq_psn(attr, peering.localPsn() & PSN_MASK);
        int mask = IBV_QP_STATE() | IBV_QP_SQ_PSN();
        if (transport == Transport.RC) {
            ibv_qp_attr.timeout(attr, (byte) peering.ackTimeout());
            ibv_qp_attr.retry_cnt(attr, (byte) peering.retryCount());
            ibv_qp_attr.rnr_retry(attr, ENDLESS_RNR_RETRY);
            ibv_qp_attr.max_rd_atomic(attr, (byte) peering.outgoingReads());
            mask |= IBV_QP_TIMEOUT() | IBV_QP_RETRY_CNT() | IBV_QP_RNR_RETRY();
            mask |= IBV_QP_MAX_QP_RD_ATOMIC();
        }
        return mask;
    }

    static void setMinRnrTimer(IbvQueuePair queuePair, int code) {
        require(queuePair, "set the RNR timer of", modify(queuePair, a -> rnrTimer(code, a)));
    }

    private static int rnrTimer(int code, MemorySegment attr) {
        if (code < 0 || code > LARGEST_TIMER_CODE) {
            throw new IllegalArgumentException("There is no RNR timer code " + code + ".");
        }
        ibv_qp_attr.min_rnr_timer(attr, (byte) code);
        return IBV_QP_MIN_RNR_TIMER();
    }

    /** Flushes what is outstanding. */
    static void toError(IbvQueuePair queuePair) {
        ToIntFunction<MemorySegment> change =
                attr -> {
                    ibv_qp_attr.qp_state(attr, IBV_QPS_ERR());
                    return IBV_QP_STATE();
                };
        require(queuePair, "stop", modify(queuePair, change));
    }

    /** Moves to each state in turn, with the attributes that an rdma_cm id has agreed on. */
    static void follow(long id, IbvQueuePair queuePair, int... states) {
        for (int state : states) {
            require(queuePair, "connect", modify(queuePair, attr -> agreed(id, state, attr)));
        }
    }

    private static int agreed(long id, int state, MemorySegment attr) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(JAVA_INT);
            ibv_qp_attr.qp_state(attr, state);
            RDMA_INIT_QP_ATTR.require(
                    "get a connection's attributes", id, attr.address(), mask.address());
            return mask.get(JAVA_INT, 0);
        }
    }

    /** {@code change} fills an {@code ibv_qp_attr} and returns its mask. Returns the errno. */
    private static int modify(IbvQueuePair queuePair, ToIntFunction<MemorySegment> change) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_qp_attr.allocate(arena);
            int mask = change.applyAsInt(attr);
            synchronized (queuePair.device) {
                queuePair.requireOpen();
                // On iWARP the kernel makes some transitions itself, and asks for nothing.
                return mask == 0
                        ? 0
                        : IBV_MODIFY_QP.callInt(queuePair.pointer, attr.address(), mask);
            }
        }
    }

    private static void require(IbvQueuePair queuePair, String verb, int error) {
        if (error != 0) {
            throw IBV_MODIFY_QP.failure(
                    verb + " a queue pair on " + queuePair.device.name(), error);
        }
    }
}
