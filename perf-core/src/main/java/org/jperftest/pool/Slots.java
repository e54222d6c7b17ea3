package org.jperftest.pool;

import java.util.Objects;

/**
 * A stretch of registered memory cut into equal buffers.
 *
 * @param start where the first buffer lies in the region
 * @param bytes the length of each buffer
 * @param indexMask -1 if every slot has its own buffer; otherwise slots share the first few
 */
public record Slots(
        PoolMemory memory, long start, long stride, int bytes, int count, int indexMask) {
    public static final int CACHE_LINE = 64;

    /** How much of each slot a copy takes. */
    public enum Part {
        /** The first stamp. */
        HEAD,
        /** The first and the last stamp. */
        ENDS,
        WHOLE
    }

    public Slots {
        long last = Math.min(count - 1L, Integer.toUnsignedLong(indexMask));
        Objects.checkFromIndexSize(start, last * stride + bytes, memory.view().byteSize());
    }

    /** The room that a buffer takes, so that no two share a cache line. */
    public static long strideFor(long bytes) {
        return Math.ceilDiv(bytes, CACHE_LINE) * CACHE_LINE;
    }

    public long offset(int slot) {
        return start + (slot & indexMask) * stride;
    }

    /** {@link PoolMemory#publish} for so many slots in a row. */
    public void publish(int first, int slots, Part part) {
        copy(first, slots, part, true);
    }

    /** {@link PoolMemory#fetch} likewise. */
    public void fetch(int first, int slots, Part part) {
        copy(first, slots, part, false);
    }

    /** Publishes every buffer, and waits for that. */
    public void publishAll(Part part) {
        publish(0, indexMask == -1 ? count : Math.min(count, indexMask + 1), part);
        memory.awaitCopies();
    }

    /** {@link PoolMemory#fetchAgain} for one slot. */
    public boolean fetchAgain(int slot) {
        return memory.fetchAgain(offset(slot), bytes);
    }

    /** Short slots are cheaper to copy in one piece than row by row. */
    private void copy(int first, int slots, Part part, boolean publishes) {
        long from = offset(first);
        if (part == Part.WHOLE || bytes <= PendingBodies.LONGEST_IMMEDIATE) {
            long length = (slots - 1) * stride + bytes;
            copyRows(from, length, length, 1, publishes);
            return;
        }
        copyRows(from, Long.BYTES, stride, slots, publishes);
        if (part == Part.ENDS) {
            copyRows(from + bytes - Long.BYTES, Long.BYTES, stride, slots, publishes);
        }
    }

    private void copyRows(long from, long rowBytes, long pitch, int rows, boolean publishes) {
        if (publishes) {
            memory.publish(from, rowBytes, pitch, rows);
        } else {
            memory.fetch(from, rowBytes, pitch, rows);
        }
    }

    /** The same slots with {@code header} more bytes in front of each. */
    public Slots withHeader(int header) {
        return new Slots(memory, start - header, stride, bytes + header, count, indexMask);
    }
}
