package org.jperftest.engine;

import java.time.Duration;

/**
 * A run limit: a run lasts until it reaches the count or the time.
 *
 * @param messages per queue pair
 * @param leastMessages a timed run goes on until each thread has done so many
 * @param drains whether a timed run waits for what is in flight. A stock peer stops by its own
 *     clock and takes no more
 */
public record RunLimit(long messages, long nanos, long leastMessages, boolean drains, Use use) {
    /** Far beyond any run, and safe to add to a clock or a sequence number. */
    public static final long ENDLESS = 1L << 60;

    /** What becomes of a run's figures. */
    public enum Use {
        /** Nothing, so every body is compared, whatever that does to the rate. */
        NONE,
        /** They are in no row, but limits or intervals see them. */
        JUDGED,
        /** They make a row. */
        MEASURED
    }

    public static RunLimit count(long messages, boolean measured) {
        return new RunLimit(messages, ENDLESS, 0, true, measured ? Use.MEASURED : Use.NONE);
    }

    public static RunLimit time(Duration length, boolean drains, Use use) {
        return new RunLimit(ENDLESS, length.toNanos(), 0, drains, use);
    }

    /** An unmeasured run that ends at the count or the time, whichever comes first. */
    public static RunLimit unmeasured(long messages, long nanos) {
        return new RunLimit(messages, nanos, 0, true, Use.NONE);
    }

    public boolean measured() {
        return use == Use.MEASURED;
    }

    public boolean isTimed() {
        return nanos != ENDLESS;
    }
}
