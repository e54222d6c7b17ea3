package org.jperftest.pool;

/** The latest runs of missing sequence numbers, which tell a late message from a duplicate. */
final class Gaps {
    private static final int REMEMBERED = 256;

    private final long[] starts = new long[REMEMBERED];
    private final long[] ends = new long[REMEMBERED];
    private int next;

    /** Remembers that the numbers from {@code start} to just before {@code end} are missing. */
    void add(long start, long end) {
        if (start < end) {
            starts[next] = start;
            ends[next] = end;
            next = (next + 1) % REMEMBERED;
        }
    }

    /** Whether the number was missing. From now on it is not. */
    boolean fill(long sequence) {
        for (int i = 0; i < REMEMBERED; i++) {
            long end = ends[i];
            if (starts[i] <= sequence && sequence < end) {
                if (sequence == starts[i]) {
                    starts[i]++;
                } else {
                    ends[i] = sequence;
                    add(sequence + 1, end);
                }
                return true;
            }
        }
        return false;
    }
}
