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

    /** {@link PoolMemory#publish} for so many slots in a row, which may be none. */
    public void publish(int first, int slots) {
        memory.publish(from(first), length(slots));
    }

    /** {@link PoolMemory#fetch} likewise. */
    public void fetch(int first, int slots) {
        memory.fetch(from(first), length(slots));
    }

    /** Slots that share buffers are copied all together. */
    private long from(int first) {
        return indexMask == -1 ? offset(first) : start;
    }

    private long length(int slots) {
        long last = indexMask == -1 ? slots - 1 : Math.min(count - 1, indexMask);
        return Math.max(0, last * stride + bytes);
    }

    /** The same slots with {@code header} more bytes in front of each. */
    public Slots withHeader(int header) {
        return new Slots(memory, start - header, stride, bytes + header, count, indexMask);
    }
}
