package org.jperftest.scatter;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** A ring of registered bytes, given back in the order in which they were taken. */
final class BouncePool implements Resource {
    private final @Nullable MemoryRegion region;
    private final long capacity;

    // Both only grow; a position in the ring is the remainder.
    private long taken;
    private long returned;

    BouncePool(Device device, long capacity, Set<Access> access) {
        this.capacity = capacity;
        region = capacity == 0 ? null : device.allocate(capacity, access);
    }

    MemoryRegion region() {
        return requireNonNull(region);
    }

    long capacity() {
        return capacity;
    }

    /** Whether this many contiguous bytes, at most the capacity, are free. */
    boolean hasRoom(long bytes) {
        return taken == returned || startFor(bytes) + bytes - returned <= capacity;
    }

    /** Takes contiguous bytes that are free, and returns their offset in the region. */
    long take(long bytes) {
        if (taken == returned) {
            returned = nextLap();
            taken = returned;
        }
        long start = startFor(bytes);
        taken = start + bytes;
        return start % capacity;
    }

    /** What to pass to {@link #returnUpTo} once everything taken so far is done with. */
    long mark() {
        return taken;
    }

    void returnUpTo(long mark) {
        returned = Math.max(returned, mark);
    }

    private long startFor(long bytes) {
        return taken % capacity + bytes > capacity ? nextLap() : taken;
    }

    private long nextLap() {
        return Math.ceilDiv(taken, capacity) * capacity;
    }

    @Override
    public void close() {
        if (region != null) {
            region.close();
        }
    }
}
