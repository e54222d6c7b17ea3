package org.jperftest.pool;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jperftest.verbs.MemoryRegion;

/** Plain memory that stands in for a registered region. */
record Memory(MemorySegment segment) implements MemoryRegion {
    Memory(long bytes) {
        this(Arena.ofAuto().allocate(bytes, Slots.CACHE_LINE));
    }

    /** As many slots of this size as fit. */
    Slots cut(int bytes) {
        long stride = Slots.strideFor(bytes);
        return new Slots(
                new PoolMemory.OnHost(this),
                0,
                stride,
                bytes,
                (int) (segment.byteSize() / stride),
                -1);
    }

    void flip(long bit) {
        byte before = segment.get(ValueLayout.JAVA_BYTE, bit / Byte.SIZE);
        segment.set(
                ValueLayout.JAVA_BYTE, bit / Byte.SIZE, (byte) (before ^ (1 << (bit % Byte.SIZE))));
    }

    @Override
    public long remoteAddress() {
        return segment.address();
    }

    @Override
    public int remoteKey() {
        return 0;
    }

    @Override
    public void close() {}
}
