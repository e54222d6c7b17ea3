package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;

/**
 * Memory by raw address. The segment is a constant, so the compiler drops its checks: the caller
 * answers for bounds and lifetime.
 */
final class NativeMemory {
    private static final int CACHE_LINE = 64;

    @SuppressWarnings("restricted")
    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private NativeMemory() {}

    /** Zeroed memory in whole cache lines, so that two threads' arrays never share one. */
    static long allocateLines(long bytes, Arena arena) {
        return arena.allocate(Math.ceilDiv(bytes, CACHE_LINE) * CACHE_LINE, CACHE_LINE).address();
    }

    static int getInt(long address) {
        return ALL.get(JAVA_INT_UNALIGNED, address);
    }

    static long getLong(long address) {
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    static void putInt(long address, int value) {
        ALL.set(JAVA_INT_UNALIGNED, address, value);
    }

    static void putLong(long address, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }

    /** A structure that a library owns, for the generated accessors. */
    static MemorySegment struct(long address, MemoryLayout layout) {
        return ALL.asSlice(address, layout);
    }

    static String string(long address) {
        return ALL.getString(address);
    }
}
