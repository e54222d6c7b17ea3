package org.jperftest.measure;

import java.time.Duration;

/**
 * A run limit: a run lasts until it reaches the count or the time.
 *
 * @param messages per queue pair
 * @param drains whether a timed run waits for what is in flight. A stock peer stops by its own
 *     clock and takes no more
 * @param measured false for a warm-up lap or a margin
 */
public record Quota(long messages, long nanos, boolean drains, boolean measured) {
    /** Far beyond any run, and safe to add to a clock or a sequence number. */
    public static final long ENDLESS = 1L << 60;

    public static Quota count(long messages, boolean measured) {
        return new Quota(messages, ENDLESS, true, measured);
    }

    public static Quota time(Duration length, boolean drains, boolean measured) {
        return new Quota(ENDLESS, length.toNanos(), drains, measured);
    }

    public boolean isTimed() {
        return nanos != ENDLESS;
    }
}
