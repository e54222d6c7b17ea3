package org.jperftest.pool;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Set;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.ReceiveQueue;
import org.jperftest.verbs.Requests;
import org.jspecify.annotations.Nullable;

/**
 * Gives every posted receive its own buffer, and posts that buffer again only when the caller has
 * released it. So nothing is overwritten before it was read, and on RC a slow reader holds the
 * sender back. Pass a completion's id to {@link #buffer} and then to {@link #release}.
 *
 * <p>An id holds the pool's tag, the slot, and how often the slot has been released. That count is
 * what tells a second release from the release of the slot's next message.
 */
public final class ReceivePool {
    private static final int TAG_SHIFT = 32;
    private static final int MOST_SLOTS = 1 << 24;
    private static final long RELEASES_MASK = (1L << TAG_SHIFT) - MOST_SLOTS;

    private final Requests requests;
    private final @Nullable Slots slots;
    private final int count;
    private final int batch;
    private final long[] ids;
    private int firstHeld;
    private int held;
    private int posted;
    private long allowance;

    /**
     * Lays out one request per slot and posts them.
     *
     * @param slots null for receives without a buffer, which take only immediate data
     * @param tag what {@link #tag} will find in this pool's ids
     * @param batch how many released buffers are held back to be posted in one call
     * @param allowance how many receives to post in all
     */
    public ReceivePool(
            Requests requests,
            @Nullable Slots slots,
            int count,
            int tag,
            int batch,
            long allowance) {
        this.requests = requests;
        this.slots = slots;
        this.count = count;
        this.batch = batch;
        this.allowance = allowance;
        ids = new long[Objects.checkIndex(count, MOST_SLOTS + 1)];
        for (int slot = 0; slot < count; slot++) {
            ids[slot] = (long) tag << TAG_SHIFT | slot;
            requests.id(slot, ids[slot]);
            if (slots != null) {
                requests.buffer(slot, slots.memory().region(), slots.offset(slot), slots.bytes());
            }
        }
        held = count;
        flush();
    }

    /**
     * Allocates {@code count} buffers, which last until the device closes, and posts them all. On
     * UD add {@link org.jperftest.verbs.Transport#GRH_BYTES} to the size.
     */
    public static ReceivePool allocate(
            Device device, ReceiveQueue queue, int count, int bufferBytes) {
        long stride = Slots.strideFor(bufferBytes);
        MemoryRegion region = device.allocate(count * stride, Set.of(Access.LOCAL_WRITE));
        var slots = new Slots(new PoolMemory.OnHost(region), 0, stride, bufferBytes, count, -1);
        return new ReceivePool(queue.newReceiveRequests(count), slots, count, 0, 1, Long.MAX_VALUE);
    }

    /** Tells apart the pools that share a completion queue. */
    public static int tag(long id) {
        return (int) (id >>> TAG_SHIFT);
    }

    /** The number of the slot that a completion filled. */
    public static int slot(long id) {
        return (int) id & (MOST_SLOTS - 1);
    }

    /** The whole buffer that a completion filled. It is the caller's until released. */
    public MemorySegment buffer(long id) {
        Slots cut = requireNonNull(slots, "these receives have no buffers");
        return cut.memory()
                .view()
                .asSlice(cut.offset(Objects.checkIndex(slot(id), count)), cut.bytes());
    }

    /**
     * Gives a buffer back, in any order.
     *
     * @throws IllegalStateException if this id has been released before
     * @throws IllegalArgumentException if the id has another tag, or a slot that this pool lacks
     */
    public void release(long id) {
        int slot = slot(id);
        if (slot >= count || ids[slot] != id) {
            throw misuse(id);
        }
        long next = (id & ~RELEASES_MASK) | ((id + MOST_SLOTS) & RELEASES_MASK);
        ids[slot] = next;
        requests.id(slot, next);
        posted--;
        if (slot != firstHeld + held) {
            flush();
            firstHeld = slot;
        }
        if (++held == batch) {
            flush();
        }
    }

    private RuntimeException misuse(long id) {
        return slot(id) < count && tag(id) == tag(ids[slot(id)])
                ? new IllegalStateException("Buffer " + slot(id) + " has been released already.")
                : new IllegalArgumentException("The id " + id + " is not from this receive pool.");
    }

    /** Posts the buffers that are being held back for a batch. */
    public void flush() {
        int due = (int) Math.min(held, allowance);
        if (due > 0) {
            requests.post(firstHeld, due);
            allowance -= due;
            posted += due;
        }
        firstHeld += held;
        held = 0;
    }

    /** Stops posting released buffers again. */
    public void retire() {
        allowance = 0;
    }

    /** The receives that were posted and not yet released. */
    public int posted() {
        return posted;
    }
}
