package org.jperftest.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jperftest.pool.PoolMemory;
import org.jperftest.pool.Slots;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.SendRequests;

/**
 * One queue pair's memory for flow control on iWARP: the counter that the peer writes its credit
 * to, the words that this end's credits and announcements are sent from, and the buffers that the
 * peer's arrive in. A word is used again only when its request must have left the send queue.
 */
final class CreditMemory {
    private static final long COUNTER = 0;
    private static final long FIRST_CREDIT = Slots.CACHE_LINE;
    private static final long FIRST_ANNOUNCEMENT =
            FIRST_CREDIT + Geometry.CONTROL_REQUESTS * Long.BYTES;

    private final MemoryRegion region;
    private final MemorySegment memory;
    private final long start;
    private final int announcements;
    private final Slots receives;
    private int nextCredit;
    private int nextAnnouncement;

    CreditMemory(MemoryRegion region, long start, Geometry geometry) {
        this.region = region;
        this.start = start;
        memory = region.segment();
        announcements = geometry.announcementsInFlight() + 1;
        receives =
                new Slots(
                        new PoolMemory.OnHost(region),
                        start + firstReceive(geometry),
                        Long.BYTES,
                        Long.BYTES,
                        receives(geometry),
                        -1);
    }

    static long bytes(Geometry geometry) {
        return Slots.strideFor(firstReceive(geometry) + (long) receives(geometry) * Long.BYTES);
    }

    private static long firstReceive(Geometry geometry) {
        return Slots.strideFor(
                FIRST_ANNOUNCEMENT + (geometry.announcementsInFlight() + 1L) * Long.BYTES);
    }

    private static int receives(Geometry geometry) {
        return geometry.announcesBySend() ? geometry.receiveQueueDepth() : 1;
    }

    long counterAddress() {
        return region.remoteAddress() + start + COUNTER;
    }

    int counterKey() {
        return region.remoteKey();
    }

    /** What the peer wrote last. */
    int counter() {
        VarHandle.acquireFence();
        return memory.get(JAVA_INT, start + COUNTER);
    }

    void clearCounter() {
        memory.set(JAVA_INT, start + COUNTER, 0);
    }

    /** Makes the request carry a credit, in the first {@code bytes} of a word. */
    void putCredit(SendRequests request, long word, int bytes) {
        nextCredit = (nextCredit + 1) % Geometry.CONTROL_REQUESTS;
        put(request, FIRST_CREDIT + (long) nextCredit * Long.BYTES, word, bytes);
    }

    void putAnnouncement(SendRequests request, long word) {
        nextAnnouncement = nextAnnouncement + 1 == announcements ? 0 : nextAnnouncement + 1;
        put(request, FIRST_ANNOUNCEMENT + (long) nextAnnouncement * Long.BYTES, word, Long.BYTES);
    }

    private void put(SendRequests request, long offset, long word, int bytes) {
        memory.set(JAVA_LONG, start + offset, word);
        request.buffer(0, region, start + offset, bytes);
    }

    Slots receives() {
        return receives;
    }

    long received(int slot) {
        return memory.get(JAVA_LONG, receives.offset(slot));
    }
}
