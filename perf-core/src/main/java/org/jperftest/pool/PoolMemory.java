package org.jperftest.pool;

import java.lang.foreign.MemorySegment;
import org.jperftest.verbs.MemoryRegion;

/**
 * A pool's memory: a region that the adapter uses, and a view that the CPU uses. In host memory the
 * two are one, and nothing needs copying. Other memory, such as a GPU's, has a view of its own.
 */
public interface PoolMemory {
    /** What work requests name. Its own bytes may be out of the CPU's reach. */
    MemoryRegion region();

    /** The same offsets, for the CPU. */
    default MemorySegment view() {
        return region().segment();
    }

    /** Makes what the CPU wrote there visible to the adapter. A post or a credit waits for it. */
    default void publish(long offset, long bytes) {}

    /** Makes what arrived there visible to the CPU. */
    default void fetch(long offset, long bytes) {}

    /** Host memory. */
    record OnHost(MemoryRegion region) implements PoolMemory {}
}
