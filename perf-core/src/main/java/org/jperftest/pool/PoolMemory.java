package org.jperftest.pool;

import java.lang.foreign.MemorySegment;
import org.jperftest.verbs.MemoryRegion;

/**
 * A pool's memory: a region that the adapter uses, and a view that the CPU uses. In host memory the
 * two are one, and nothing needs copying. Other memory, such as a GPU's, has a view of its own.
 * Copies between them take effect in their order, at the latest in {@link #awaitCopies}. One thread
 * at a time may make them.
 */
public interface PoolMemory {
    /** What work requests name. Its own bytes may be out of the CPU's reach. */
    MemoryRegion region();

    /** The same offsets, for the CPU. */
    default MemorySegment view() {
        return region().segment();
    }

    /** Starts to copy so many rows, {@code pitch} apart, from the view to the region. */
    default void publish(long offset, long rowBytes, long pitch, int rows) {}

    /** Makes all that the adapter has completed visible to the fetches that follow. */
    default void flushWrites() {}

    /** Starts to copy rows from the region to the view. */
    default void fetch(long offset, long rowBytes, long pitch, int rows) {}

    /** Returns when all copies are done. A check, a post or a credit waits for this. */
    default void awaitCopies() {}

    /**
     * Fetches bytes that looked wrong once more, when the adapter's writes have had time to become
     * visible. Returns false if this memory never shows them late.
     */
    default boolean fetchAgain(long offset, long bytes) {
        return false;
    }

    /** Host memory. */
    record OnHost(MemoryRegion region) implements PoolMemory {}
}
