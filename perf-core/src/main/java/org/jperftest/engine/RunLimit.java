package org.jperftest.engine;

import java.time.Duration;

/**
 * Where a run ends: at the count or the time, whichever comes first.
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
        /**
         * It touches the pools, or warms the JIT up. Even its counts matter only if they show
         * damage.
         */
        LAP,
        /** A margin of -D whose rate nobody looks at. */
        MARGIN,
        /** A margin that limits or intervals see. */
        JUDGED_MARGIN,
        /** It makes a row. */
        MEASURED;

        /** Whether its rate counts, so that comparing bodies must not lower it. */
        public boolean isJudged() {
            return this == JUDGED_MARGIN || this == MEASURED;
        }
    }

    public static RunLimit count(long messages, Use use) {
        return new RunLimit(messages, ENDLESS, 0, true, use);
    }

    public static RunLimit time(Duration length, boolean drains, Use use) {
        return new RunLimit(ENDLESS, length.toNanos(), 0, drains, use);
    }

    public boolean isMeasured() {
        return use == Use.MEASURED;
    }

    public boolean isTimed() {
        return nanos != ENDLESS;
    }
}
