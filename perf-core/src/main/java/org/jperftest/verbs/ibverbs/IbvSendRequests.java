package org.jperftest.verbs.ibverbs;

import java.lang.foreign.Arena;
import java.util.Arrays;
import org.jperftest.bindings.ibv_context_ops;
import org.jperftest.bindings.ibv_send_wr;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** An array of {@code ibv_send_wr}. */
final class IbvSendRequests extends IbvRequests implements SendRequests {
    private static final long OPCODE = ibv_send_wr.opcode$offset();
    private static final long FLAGS = ibv_send_wr.send_flags$offset();
    private static final long IMMEDIATE = ibv_send_wr.imm_data$offset();

    private static final long RDMA = ibv_send_wr.wr$offset() + ibv_send_wr.wr.rdma$offset();
    private static final long RDMA_ADDRESS = RDMA + ibv_send_wr.wr.rdma.remote_addr$offset();
    private static final long RDMA_KEY = RDMA + ibv_send_wr.wr.rdma.rkey$offset();

    private static final long ATOMIC = ibv_send_wr.wr$offset() + ibv_send_wr.wr.atomic$offset();
    private static final long ATOMIC_ADDRESS = ATOMIC + ibv_send_wr.wr.atomic.remote_addr$offset();
    private static final long ATOMIC_OPERAND = ATOMIC + ibv_send_wr.wr.atomic.compare_add$offset();
    private static final long ATOMIC_SWAP = ATOMIC + ibv_send_wr.wr.atomic.swap$offset();
    private static final long ATOMIC_KEY = ATOMIC + ibv_send_wr.wr.atomic.rkey$offset();

    private static final long UD = ibv_send_wr.wr$offset() + ibv_send_wr.wr.ud$offset();
    private static final long UD_HANDLE = UD + ibv_send_wr.wr.ud.ah$offset();
    private static final long UD_QUEUE_PAIR = UD + ibv_send_wr.wr.ud.remote_qpn$offset();
    private static final long UD_KEY = UD + ibv_send_wr.wr.ud.remote_qkey$offset();

    private static final int[] OPCODES =
            Arrays.stream(Opcode.values()).mapToInt(Codes::of).toArray();

    private final IbvQueuePair queuePair;
    private final boolean datagrams;
    private final @Nullable IbvAddressHandle[] destinations;
    private boolean anyInline;

    IbvSendRequests(IbvQueuePair queuePair, int size, Arena arena) {
        super(
                queuePair,
                ibv_context_ops.post_send$offset(),
                ibv_send_wr.sizeof(),
                size,
                queuePair.spec().pieces(),
                arena);
        this.queuePair = queuePair;
        datagrams = queuePair.spec().transport() == Transport.UD;
        destinations = new IbvAddressHandle[datagrams ? size : 0];
        for (int request = 0; request < size; request++) {
            opcode(request, Opcode.SEND);
        }
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
    public void opcode(int request, Opcode opcode) {
        NativeMemory.putInt(at(request) + OPCODE, OPCODES[opcode.ordinal()]);
    }

    @Override
    public void flags(int request, boolean signalled, boolean inline) {
        int flags = signalled ? ibverbs_h.IBV_SEND_SIGNALED() : 0;
        if (inline) {
            flags |= ibverbs_h.IBV_SEND_INLINE();
            anyInline = true;
        }
        NativeMemory.putInt(at(request) + FLAGS, flags);
    }

    @Override
    public void immediate(int request, int value) {
        NativeMemory.putInt(at(request) + IMMEDIATE, Integer.reverseBytes(value));
    }

    @Override
    public void remote(int request, long address, int key) {
        long target = connectedAt(request);
        NativeMemory.putLong(target + RDMA_ADDRESS, address);
        NativeMemory.putInt(target + RDMA_KEY, key);
    }

    @Override
    public void atomic(int request, long address, int key, long addOrCompare, long swap) {
        long target = connectedAt(request);
        NativeMemory.putLong(target + ATOMIC_ADDRESS, address);
        NativeMemory.putLong(target + ATOMIC_OPERAND, addOrCompare);
        NativeMemory.putLong(target + ATOMIC_SWAP, swap);
        NativeMemory.putInt(target + ATOMIC_KEY, key);
    }

    /** In a datagram the same bytes hold a pointer, which the provider follows. */
    private long connectedAt(int request) {
        if (datagrams) {
            throw new IllegalStateException("A UD queue pair cannot reach remote memory.");
        }
        return at(request);
    }

    @Override
    public void destination(int request, Destination destination) {
        long target = at(request);
        if (!datagrams) {
            throw new IllegalStateException("Only a UD request has a destination.");
        }
        var handle = queuePair.device.own(destination.address(), IbvAddressHandle.class);
        destinations[request] = handle;
        NativeMemory.putLong(target + UD_HANDLE, handle.pointer);
        NativeMemory.putInt(target + UD_QUEUE_PAIR, destination.queuePair());
        NativeMemory.putInt(target + UD_KEY, destination.queueKey());
    }

    @Override
    void requirePostable(int first, int count) {
        if (!queuePair.canSend()) {
            throw notConnected();
        }
        if (anyInline || datagrams) {
            for (int i = 0; i < count; i++) {
                requireLivePointers(first + i);
            }
        }
        super.requirePostable(first, count);
    }

    /** Some providers would take the request, and never carry it out. */
    private VerbsException notConnected() {
        queuePair.requireOpen();
        return new VerbsException(
                "Cannot post a send request: the queue pair is not connected.",
                "connect it first.");
    }

    /** The adapter checks keys, but the processor itself reads inline data and address handles. */
    private void requireLivePointers(int request) {
        int flags = NativeMemory.getInt(at(request) + FLAGS);
        if ((flags & ibverbs_h.IBV_SEND_INLINE()) != 0 && !isMapped(request)) {
            throw new IllegalStateException("An inline request names memory that is closed.");
        }
        if (datagrams) {
            IbvAddressHandle handle = destinations[request];
            if (handle == null) {
                throw new IllegalStateException("A datagram has no destination.");
            }
            handle.requireOpen();
        }
    }
}
