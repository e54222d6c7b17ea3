package org.jperftest.pool;

import java.util.Objects;
import org.jperftest.verbs.MemoryRegion;

/**
 * A stretch of registered memory cut into equal buffers.
 *
 * @param start where the first buffer lies in the region
 * @param bytes the length of each buffer
 * @param indexMask -1 if every slot has its own buffer; otherwise slots share the first few
 */
public record Slots(
        MemoryRegion region, long start, long stride, int bytes, int count, int indexMask) {
    public static final int CACHE_LINE = 64;

    public Slots {
        long last = Math.min(count - 1L, Integer.toUnsignedLong(indexMask));
        Objects.checkFromIndexSize(start, last * stride + bytes, region.segment().byteSize());
    }

    /** The room that a buffer takes, so that no two share a cache line. */
    public static long strideFor(long bytes) {
        return Math.ceilDiv(bytes, CACHE_LINE) * CACHE_LINE;
    }

    public long offset(int slot) {
        return start + (slot & indexMask) * stride;
    }

    /** The same slots with {@code header} more bytes in front of each. */
    public Slots withHeader(int header) {
        return new Slots(region, start - header, stride, bytes + header, count, indexMask);
    }
}
