package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jperftest.bindings.ibv_recv_wr;
import org.jperftest.bindings.ibv_sge;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * Work requests, chained once, each followed by its scatter/gather entries. This class holds
 * receives, and its subclass sends, since an {@code ibv_send_wr} starts with the same four fields.
 */
sealed class IbvRequests implements Requests permits IbvSendRequests {
    private static final long ID = ibv_recv_wr.wr_id$offset();
    private static final long NEXT = ibv_recv_wr.next$offset();
    private static final long PIECES = ibv_recv_wr.sg_list$offset();
    private static final long PIECE_COUNT = ibv_recv_wr.num_sge$offset();
    private static final long PIECE_BYTES = ibv_sge.sizeof();
    private static final long PIECE_ADDRESS = ibv_sge.addr$offset();
    private static final long PIECE_LENGTH = ibv_sge.length$offset();
    private static final long PIECE_KEY = ibv_sge.lkey$offset();

    private final WorkQueue queue;
    private final long queuePointer;
    private final MemorySegment postFunction;
    private final int maxPieces;
    private final long requestBytes;
    private final long stride;
    private final long base;

    /** Providers store the request that they refuse here, without testing for NULL. */
    private final long refused;

    private final @Nullable IbvRegion[] regions;

    /** 0 once the queue is closed, so that one comparison checks both index and lifetime. */
    private int size;

    IbvRequests(
            WorkQueue queue,
            long postOffset,
            long requestBytes,
            int size,
            int maxPieces,
            Arena arena) {
        if (size < 0) {
            throw new IllegalArgumentException("A list cannot hold " + size + " requests.");
        }
        this.queue = queue;
        this.requestBytes = requestBytes;
        this.size = size;
        this.maxPieces = maxPieces;
        queuePointer = queue.pointer;
        postFunction = queue.device.operation(postOffset);
        regions = new IbvRegion[Math.multiplyExact(size, maxPieces)];
        stride = requestBytes + maxPieces * PIECE_BYTES;
        base = NativeMemory.allocateLines(size * stride + ADDRESS.byteSize(), arena);
        refused = base + size * stride;
        for (long request = base; request < refused; request += stride) {
            NativeMemory.putLong(request + NEXT, request + stride);
            NativeMemory.putLong(request + PIECES, request + requestBytes);
        }
    }

    final void revoke() {
        size = 0;
    }

    final long at(int request) {
        if (Integer.compareUnsigned(request, size) >= 0) {
            throw outside(request, 1);
        }
        return base + request * stride;
    }

    private IndexOutOfBoundsException outside(int first, int count) {
        queue.requireOpen();
        return new IndexOutOfBoundsException(
                count + " requests from " + first + " lie outside a list of " + size + ".");
    }

    @Override
    public final void id(int request, long id) {
        NativeMemory.putLong(at(request) + ID, id);
    }

    @Override
    public final void piece(int request, int piece, MemoryRegion region, long offset, int length) {
        long entry =
                at(request) + requestBytes + Objects.checkIndex(piece, maxPieces) * PIECE_BYTES;
        IbvRegion memory = name(request * maxPieces + piece, region, offset, length);
        NativeMemory.putLong(entry + PIECE_ADDRESS, memory.address + offset);
        NativeMemory.putInt(entry + PIECE_LENGTH, length);
        NativeMemory.putInt(entry + PIECE_KEY, memory.localKey);
    }

    /** Checks a range and notes its region. A slot mostly names the same region as before. */
    @SuppressWarnings("ReferenceEquality")
    private IbvRegion name(int slot, MemoryRegion region, long offset, int length) {
        IbvRegion known = regions[slot];
        if (known != null && known == region) {
            known.requireRange(offset, length);
            return known;
        }
        IbvRegion other = queue.device.own(region, IbvRegion.class);
        other.requireRange(offset, length);
        regions[slot] = other;
        return other;
    }

    @Override
    public final void pieceCount(int request, int count) {
        NativeMemory.putInt(at(request) + PIECE_COUNT, Objects.checkIndex(count, maxPieces + 1));
    }

    /** Whether the processor can still read every piece of a request. */
    final boolean isMapped(int request) {
        int pieces = NativeMemory.getInt(at(request) + PIECE_COUNT);
        for (int piece = 0; piece < pieces; piece++) {
            IbvRegion region = regions[request * maxPieces + piece];
            if (region != null && !region.isMapped()) {
                return false;
            }
        }
        return true;
    }

    @Override
    public final void post(int first, int count) {
        requirePostable(first, count);
        if (count == 0) {
            return;
        }
        long head = base + first * stride;
        long last = head + (count - 1) * stride;
        NativeMemory.putLong(last + NEXT, 0);
        int error = DataPath.call(postFunction, queuePointer, head, refused);
        NativeMemory.putLong(last + NEXT, last + stride);
        if (error != 0) {
            throw refusal(count, error);
        }
    }

    /** Checks once for all, since the JIT must read every field again after a native call. */
    @Override
    public final void postEach(int first, int count) {
        requirePostable(first, count);
        long head = base + first * stride;
        for (long request = head, end = head + count * stride; request < end; request += stride) {
            NativeMemory.putLong(request + NEXT, 0);
            int error = DataPath.call(postFunction, queuePointer, request, refused);
            NativeMemory.putLong(request + NEXT, request + stride);
            if (error != 0) {
                throw refusal(1, error);
            }
        }
    }

    void requirePostable(int first, int count) {
        if ((first | count) < 0 || count > size - first) {
            throw outside(first, count);
        }
    }

    private VerbsException refusal(int count, int error) {
        String cause =
                "Cannot post "
                        + count
                        + (this instanceof IbvSendRequests ? " send" : " receive")
                        + " requests on "
                        + queue.device.name();
        return Math.abs(error) == libc_h.ENOMEM()
                ? new VerbsException(
                        cause + ": the queue is full.",
                        "poll completions first, signal at least one send per queue depth, or make"
                                + " the queue deeper.")
                : new VerbsException(
                        cause + " (" + Errno.text(error) + ").",
                        "check that the connection type has this operation, and that an inline"
                                + " message is within the inline size.");
    }
}
