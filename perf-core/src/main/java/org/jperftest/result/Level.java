package org.jperftest.result;

import java.util.Locale;

/** How much of each message is checked. */
public enum Level {
    /** Nothing, in one buffer, as perftest does it. */
    OFF,
    /** A counter in the first and last bytes: arrival and order. */
    SEQUENCE,
    /**
     * The counters of every message, and its body whenever comparing it holds nobody up. The body
     * never changes, so the sender pays nothing for it.
     */
    AUTO,
    /** Every byte of every message, with a counter in each block. */
    FULL;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
