package org.jperftest.pool;

import java.util.Locale;

/** How much of each message is checked. */
public enum Level {
    /** Nothing, in one buffer, as perftest does it. */
    OFF,
    /** A counter in the first and last bytes: arrival and order. */
    SEQUENCE,
    /** Every byte. */
    FULL;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
