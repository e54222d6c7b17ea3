package org.jperftest.pool;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.LongConsumer;

/**
 * The messages of one polling thread whose counters have been checked, and whose bodies wait to be
 * compared. The thread compares them, oldest first, when it has nothing else to do. Each keeps its
 * slot until then, but only spare slots are kept: past them, the oldest message goes uncompared. So
 * the link sets the rate, and never the comparison.
 *
 * <p>A thread that usually keeps up compares faster than the link delivers. When it falls behind
 * after losing its core, it can compare the backlog and still free slots faster than they are
 * needed. So each body that it compared in time earns it one overdue comparison.
 *
 * <p>Other threads may {@link #compareAhead}. They only mark groups of messages. The polling thread
 * alone counts and releases, never waits for them, and compares a group that differs again itself.
 */
public final class PendingBodies {
    /** A message up to this long lies in the cache lines of its counters, and never waits. */
    public static final int LONGEST_IMMEDIATE = 2 * Slots.CACHE_LINE;

    /** How much is compared between two polls: a few microseconds' worth. */
    private static final int BYTES_PER_STEP = 64 * 1024;

    /** What an overdue message still gets: the rest of the cache line of its first counter. */
    private static final int OVERDUE_BYTES = Slots.CACHE_LINE - Long.BYTES;

    private static final int MOST_PENDING = 1 << 16;

    private final int spareSlots;
    private final int capacity;
    private final int bodyBytes;
    private final Source[] sources;
    private final int[] slots;
    private final long[] sequences;
    private final long[] ids;
    private final int mask;
    private final boolean shared;

    /** A group is so many messages in a row, as a power of two: about one step's bytes. */
    private final int groupBits;

    /**
     * For each place in the ring of groups: a sound group's number plus one, or the complement of
     * one that differs.
     */
    private final AtomicLongArray marks;

    /** The groups before these numbers have been offered to other threads, and taken by one. */
    private final AtomicLong offered = new AtomicLong();

    private final AtomicLong taken = new AtomicLong();

    /** How many messages have been released, and so the number of the oldest that waits. */
    private long released;

    private int oldest;
    private int count;

    /** How much of the oldest body has been compared. */
    private int offset;

    private int overdueBytes = OVERDUE_BYTES;

    /** How many overdue bodies may still be compared whole. */
    private int earned;

    /** One queue pair's part. Its messages are released in the order in which they were added. */
    public final class Source {
        private final SequenceChecker checker;
        private final LongConsumer release;
        private int held;

        private Source(SequenceChecker checker, LongConsumer release) {
            this.checker = checker;
            this.release = release;
        }

        /**
         * Takes a message that has just been checked.
         *
         * @param sequence what the checker returned for it
         * @param id what it is released with
         */
        public void add(int slot, long sequence, long id) {
            int at = (oldest + count++) & mask;
            sources[at] = this;
            slots[at] = slot;
            sequences[at] = sequence;
            ids[at] = id;
            held++;
            if (shared) {
                offerBacklog();
            }
            while (((spareSlots - held) | (capacity - count)) < 0) {
                if (!finishIfMarked()) {
                    compareOldest(Math.max(overdueBytes, Math.min(earned, 1) * bodyBytes));
                    earned = Math.max(earned - 1, 0);
                }
                releaseOldest();
            }
        }

        /** How many of its slots are kept. */
        public int held() {
            return held;
        }
    }

    /**
     * For messages of one size.
     *
     * @param spareSlots how many slots of each pool may be kept
     * @param shared whether other threads compare too
     */
    public PendingBodies(int messageBytes, int spareSlots, int pools, boolean shared) {
        this.shared = shared;
        this.spareSlots = spareSlots;
        capacity = (int) Math.min((long) spareSlots * pools, MOST_PENDING - 1);
        bodyBytes = messageBytes - 2 * Long.BYTES;
        mask = 2 * Integer.highestOneBit(capacity | 1) - 1;
        sources = new Source[mask + 1];
        slots = new int[mask + 1];
        sequences = new long[mask + 1];
        ids = new long[mask + 1];
        int group = Math.clamp(BYTES_PER_STEP / messageBytes, 1, Math.max(capacity / 8, 1));
        groupBits = Integer.numberOfTrailingZeros(Integer.highestOneBit(group));
        marks = new AtomicLongArray((mask >> groupBits) + 1);
    }

    public Source forQueuePair(SequenceChecker checker, LongConsumer release) {
        return new Source(checker, release);
    }

    /**
     * Says whether even an overdue body is compared, which holds the sender back. It differs in
     * data and not in a branch, so that the warm-up compiles the code that measures.
     */
    public void compareAll(boolean all) {
        overdueBytes = all ? bodyBytes : OVERDUE_BYTES;
    }

    /** Whether even an overdue body is compared. */
    public boolean comparesAll() {
        return overdueBytes == bodyBytes;
    }

    /** Whether so many more can wait without pushing out any that wait now. */
    public boolean hasRoomFor(int messages) {
        return count + messages <= capacity;
    }

    /** Compares for a few microseconds. Returns false if no body was waiting. */
    public boolean compareSome() {
        int before = count;
        for (int left = BYTES_PER_STEP; left > 0 && count > 0; ) {
            if (!finishIfMarked()) {
                left -= Math.min(bodyBytes - offset, left);
                compareOldest(BYTES_PER_STEP);
            }
            if (offset == bodyBytes) {
                releaseOldest();
            }
        }
        // It has kept up if nothing waits now. Four times the spare slots are a whole ring.
        earned = Math.min(earned + (1 - Math.min(count, 1)) * before, 4 * capacity);
        return before > 0;
    }

    /** Compares and releases all that waits, once the run is over. */
    public void drain() {
        while (count > 0) {
            compareSome();
        }
    }

    /** A thread that keeps up offers nothing, so that the others can sleep. */
    private void offerBacklog() {
        long added = released + count;
        if ((added & ((1 << groupBits) - 1)) == 0 && count > 1 << groupBits) {
            offered.setRelease(added >> groupBits);
        }
    }

    /**
     * On any other thread: compares one group, and returns false if none was on offer. A message
     * that is released meanwhile may be overwritten, but then its mark is no longer asked for.
     */
    public boolean compareAhead() {
        long end = offered.getAcquire();
        long next = taken.get();
        // The older half would be overdue before it was compared.
        long group = Math.max(next, end - Math.max(capacity >> groupBits >> 1, 1));
        if (group >= end) {
            return false;
        }
        if (taken.compareAndSet(next, group + 1)) {
            marks.setRelease(placeOf(group), bodiesMatch(group) ? group + 1 : ~group);
        }
        return true;
    }

    private boolean bodiesMatch(long group) {
        for (long message = group << groupBits; message < (group + 1) << groupBits; message++) {
            int at = (int) message & mask;
            if (sequences[at] != SequenceChecker.FAILED
                    && !sources[at].checker.stamps().patternMatches(slots[at], 0, bodyBytes)) {
                return false;
            }
        }
        return true;
    }

    private int placeOf(long group) {
        return (int) group & (marks.length() - 1);
    }

    /**
     * Finishes the oldest body if another thread has compared its group, and returns whether one
     * has.
     */
    private boolean finishIfMarked() {
        long group = released >> groupBits;
        long mark = shared ? marks.getAcquire(placeOf(group)) : 0;
        if (mark == group + 1 && sequences[oldest] != SequenceChecker.FAILED) {
            sources[oldest].checker.countCompared(bodyBytes - offset);
            offset = bodyBytes;
        } else if (mark == ~group) {
            compareOldest(bodyBytes);
        }
        return offset == bodyBytes;
    }

    private void compareOldest(int mostBytes) {
        int end = offset + Math.min(bodyBytes - offset, mostBytes);
        boolean intact =
                sequences[oldest] != SequenceChecker.FAILED
                        && sources[oldest].checker.compareBody(
                                slots[oldest], sequences[oldest], offset, end);
        offset = intact ? end : bodyBytes;
    }

    private void releaseOldest() {
        Source source = sources[oldest];
        long id = ids[oldest];
        oldest = (oldest + 1) & mask;
        count--;
        released++;
        offset = 0;
        source.held--;
        source.release.accept(id);
    }
}
