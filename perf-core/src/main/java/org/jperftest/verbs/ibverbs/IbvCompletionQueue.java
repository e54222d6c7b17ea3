package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_CREATE_CQ;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.ibv_context_ops;
import org.jperftest.bindings.ibv_wc;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.verbs.AddressHandle;
import org.jperftest.verbs.CompletionChannel;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.CompletionStatus;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Polls into an array of {@code ibv_wc} and reads the entries in place. */
final class IbvCompletionQueue extends DeviceResource implements CompletionQueue {
    private static final long STRIDE = ibv_wc.sizeof();
    private static final long ID = ibv_wc.wr_id$offset();
    private static final long STATUS = ibv_wc.status$offset();
    private static final long OPCODE = ibv_wc.opcode$offset();
    private static final long VENDOR_ERROR = ibv_wc.vendor_err$offset();
    private static final long BYTE_COUNT = ibv_wc.byte_len$offset();
    private static final long IMMEDIATE = ibv_wc.imm_data$offset();
    private static final long QUEUE_PAIR = ibv_wc.qp_num$offset();
    private static final long SOURCE = ibv_wc.src_qp$offset();
    private static final long FLAGS = ibv_wc.wc_flags$offset();

    private final Arena arena = Arena.ofShared();
    private final MemorySegment pollFunction;
    private final boolean hasChannel;
    private final long entries;
    private final int batch;

    /** The entries of the latest poll; none once closed. */
    private int filled;

    private IbvCompletionQueue(IbvDevice device, long pointer, int batch, boolean hasChannel) {
        super(device, Kind.COMPLETION_QUEUE, pointer);
        this.batch = batch;
        this.hasChannel = hasChannel;
        entries = NativeMemory.allocateLines(batch * STRIDE, arena);
        pollFunction = device.operation(ibv_context_ops.poll_cq$offset());
    }

    static IbvCompletionQueue create(
            IbvDevice device, int entries, int batch, @Nullable CompletionChannel channel) {
        if (entries < 1 || batch < 1) {
            throw new IllegalArgumentException("A completion queue and its batch cannot be empty.");
        }
        String options = "--tx-depth, --rx-depth or --qp";
        device.requireWithin(
                "entries in a completion queue", entries, device.info().maxCompletions(), options);
        long events = channel == null ? 0 : device.own(channel, IbvCompletionChannel.class).pointer;
        long pointer = IBV_CREATE_CQ.call(device.context, entries, 0, events, 0);
        if (pointer == 0) {
            int errno = Errno.last();
            String action = "create a completion queue of " + entries + " on " + device.name();
            throw Diagnoses.pinning(device, IBV_CREATE_CQ, action, errno, options);
        }
        return new IbvCompletionQueue(device, pointer, Math.min(batch, entries), channel != null);
    }

    @Override
    public int poll() {
        requireOpen();
        int count = DataPath.call(pollFunction, pointer, batch, entries);
        filled = count;
        if (count < 0) {
            throw broken("poll", "ibv_poll_cq returned " + count);
        }
        return count;
    }

    @Override
    public void arm() {
        requireOpen();
        if (!hasChannel) {
            throw new IllegalStateException("The completion queue has no channel.");
        }
        MemorySegment notify = device.operation(ibv_context_ops.req_notify_cq$offset());
        int error = (int) NativeFunction.call(notify, pointer, 0);
        if (error != 0) {
            throw broken("arm", "ibv_req_notify_cq: " + Errno.text(error));
        }
    }

    private VerbsException broken(String action, String detail) {
        filled = 0;
        return new VerbsException(
                "Cannot %s a completion queue on %s (%s).".formatted(action, device.name(), detail),
                "read the kernel log (dmesg): the queue overran, or the adapter was reset.");
    }

    private long at(int entry) {
        if (Integer.compareUnsigned(entry, filled) >= 0) {
            throw noSuch(entry);
        }
        return entries + entry * STRIDE;
    }

    private IndexOutOfBoundsException noSuch(int entry) {
        requireOpen();
        return new IndexOutOfBoundsException(
                "The latest poll gave " + filled + " entries, so there is no entry " + entry + ".");
    }

    @Override
    public long id(int entry) {
        return NativeMemory.getLong(at(entry) + ID);
    }

    @Override
    public boolean succeeded(int entry) {
        return NativeMemory.getInt(at(entry) + STATUS) == ibverbs_h.IBV_WC_SUCCESS();
    }

    @Override
    public CompletionStatus status(int entry) {
        return CompletionStatus.of(NativeMemory.getInt(at(entry) + STATUS));
    }

    @Override
    public int vendorError(int entry) {
        return NativeMemory.getInt(at(entry) + VENDOR_ERROR);
    }

    @Override
    public int queuePair(int entry) {
        return NativeMemory.getInt(at(entry) + QUEUE_PAIR);
    }

    @Override
    public int byteCount(int entry) {
        return NativeMemory.getInt(at(entry) + BYTE_COUNT);
    }

    @Override
    public boolean hasImmediate(int entry) {
        return (NativeMemory.getInt(at(entry) + FLAGS) & ibverbs_h.IBV_WC_WITH_IMM()) != 0;
    }

    @Override
    public int immediate(int entry) {
        return Integer.reverseBytes(NativeMemory.getInt(at(entry) + IMMEDIATE));
    }

    @Override
    public boolean announcesWrite(int entry) {
        return NativeMemory.getInt(at(entry) + OPCODE) == ibverbs_h.IBV_WC_RECV_RDMA_WITH_IMM();
    }

    @Override
    public int sourceQueuePair(int entry) {
        return NativeMemory.getInt(at(entry) + SOURCE);
    }

    @Override
    public boolean hasGrh(int entry) {
        return (NativeMemory.getInt(at(entry) + FLAGS) & ibverbs_h.IBV_WC_GRH()) != 0;
    }

    @Override
    public AddressHandle createReplyAddress(int entry, MemorySegment grh, int port) {
        return device.create(() -> IbvAddressHandle.replyTo(device, at(entry), grh, port));
    }

    @Override
    void release() {
        filled = 0;
        arena.close();
    }
}
