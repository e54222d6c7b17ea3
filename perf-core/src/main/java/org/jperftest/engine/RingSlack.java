package org.jperftest.engine;

/**
 * Tells whether a receiver's ring fills so slowly that its thread can sleep between polls. A
 * receiver that spins leaves a small host no idle core, and then any third thread takes the
 * sender's.
 */
final class RingSlack {
    /** A quarter of the ring must last this many naps, since a thread can wake late. */
    private static final int NAPS_PER_QUARTER = 8;

    private final long quarter;
    private final long napNanos;
    private long since;
    private long takenBefore;
    private boolean ample;

    /** With no slots there is never any slack. */
    RingSlack(int slots, long napNanos, long now, long taken) {
        since = now;
        takenBefore = taken;
        quarter = slots / 4;
        this.napNanos = napNanos;
    }

    /** Goes by the last stretch of some naps' length. Before any message has come it says no. */
    boolean isAmple(long now, long taken) {
        long nanos = now - since;
        if (nanos > 2 * NAPS_PER_QUARTER * napNanos) {
            long arrived = taken - takenBefore;
            // No && here: the warm-up may not see each case, and the JIT drops unseen branches.
            long margin = nanos / (NAPS_PER_QUARTER * napNanos) * quarter - arrived;
            ample = ((margin - 1) | (arrived - 1)) >= 0;
            since = now;
            takenBefore = taken;
        }
        return ample;
    }
}
