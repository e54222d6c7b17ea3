package org.jperftest.recipes.mcast;

import java.util.BitSet;

/** Which of one sender's recent messages to one group have arrived. */
final class SequenceWindow {
    static final int SIZE = 4096;

    private static final int SPARE_BITS = Integer.SIZE - ImmediateData.SEQUENCE_BITS;

    enum Arrival {
        NEWEST,
        LATE,
        DUPLICATE
    }

    private final BitSet seen = new BitSet(SIZE);
    private final long first;
    private long newest;
    private long lost;

    /** Starts at the first message seen: what was sent before the join is not loss. */
    SequenceWindow(int sequence) {
        first = sequence;
        newest = sequence - 1L;
    }

    Arrival accept(int sequence) {
        int ahead = (sequence - (int) newest) << SPARE_BITS >> SPARE_BITS;
        long number = newest + ahead;
        if (ahead > 0) {
            for (long skipped = Math.max(newest + 1, number - SIZE); skipped < number; skipped++) {
                seen.clear(Math.floorMod(skipped, SIZE));
            }
            seen.set(Math.floorMod(number, SIZE));
            lost += ahead - 1;
            newest = number;
            return Arrival.NEWEST;
        }
        if (ahead <= -SIZE) {
            return Arrival.LATE; // Too old to tell from a duplicate, so its gap stays counted.
        }
        if (seen.get(Math.floorMod(number, SIZE))) {
            return Arrival.DUPLICATE;
        }
        seen.set(Math.floorMod(number, SIZE));
        lost -= number > first ? 1 : 0;
        return Arrival.LATE;
    }

    long lost() {
        return lost;
    }
}
