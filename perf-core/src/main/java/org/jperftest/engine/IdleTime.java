package org.jperftest.engine;

/**
 * How long a polling loop has found nothing. Time in which the thread did not run counts for
 * little, or a process that is resumed after Ctrl-Z would take its own pause for the peer's.
 */
public final class IdleTime {
    /** After this long a poller should yield, since the peer may be waiting for this very core. */
    public static final long YIELD_AFTER_NANOS = 500_000;

    private static final long LONGEST_POLL_NANOS = 100_000_000;

    private boolean idle;
    private long polledAt;
    private long nanos;

    /** Says that something has moved. */
    public void reset() {
        idle = false;
        nanos = 0;
    }

    /** Counts an empty poll, and returns the time since the first of them. */
    public long add(long now) {
        nanos += idle ? Math.min(now - polledAt, LONGEST_POLL_NANOS) : 0;
        idle = true;
        polledAt = now;
        return nanos;
    }

    public long nanos() {
        return nanos;
    }
}
