package org.jperftest.recipes.mcast;

/**
 * A datagram's immediate data, which leaves the whole payload to the user. mckey puts a 24-bit
 * queue pair number there, so the top bit tells ours from its.
 */
final class ImmediateData {
    static final int SEQUENCE_BITS = 24;
    static final int RUNS = 64;

    private static final int OURS = 1 << 31;
    private static final int PATTERNED = 1 << 30;
    private static final int SEQUENCE = (1 << SEQUENCE_BITS) - 1;

    private ImmediateData() {}

    /** The run is random, to tell a restarted sender that got the same queue pair number. */
    static int of(int run, long sequence, boolean patterned) {
        return OURS
                | (patterned ? PATTERNED : 0)
                | run << SEQUENCE_BITS
                | ((int) sequence & SEQUENCE);
    }

    static boolean isOurs(int stamp) {
        return (stamp & OURS) != 0;
    }

    /** Whether the payload is a {@link TestPattern}. */
    static boolean isPatterned(int stamp) {
        return isOurs(stamp) && (stamp & PATTERNED) != 0;
    }

    static int run(int stamp) {
        return stamp >>> SEQUENCE_BITS & (RUNS - 1);
    }

    static int sequence(int stamp) {
        return stamp & SEQUENCE;
    }
}
