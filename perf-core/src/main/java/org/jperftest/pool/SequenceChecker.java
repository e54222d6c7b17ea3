package org.jperftest.pool;

import org.jperftest.pool.MessageCounters.Fault;

/** Checks the messages of one queue pair in the order of their arrival, and each only once. */
public final class SequenceChecker {
    /** What a check returns in place of a sequence number if the message has not passed. */
    public static final long FAILED = Long.MIN_VALUE;

    private final Stamps stamps;
    private final MessageCounters counters;
    private final boolean reliable;
    private final Gaps gaps = new Gaps();
    private long next;
    private long lastLeapFrom;
    private long lastLeapTo = -1;

    public SequenceChecker(Stamps stamps, MessageCounters counters, boolean reliable) {
        this.stamps = stamps;
        this.counters = counters;
        this.reliable = reliable;
        this.next = counters.runStart();
        stamps.setSizeOf(counters);
    }

    /** The stamps that it checks with. */
    public Stamps stamps() {
        return stamps;
    }

    /** The number of the message that is expected next. */
    public long next() {
        return next;
    }

    /** Ends a run. What is still missing is lost, and the next run starts at {@code end}. */
    public void endRun(long end) {
        // Damage can turn a short counter into a number that was never sent.
        if (lastLeapTo >= end && (reliable || !stamps.wrapsEasily())) {
            counters.note(Fault.CORRUPT, lastLeapFrom, 1);
        }
        lastLeapTo = -1;
        next = end;
        counters.endRun(end);
    }

    /**
     * Checks a received message, which could be any of the sender's. Returns its sequence number,
     * or {@link #FAILED}.
     */
    public long received(int slot, boolean rightLength) {
        long sequence;
        if (rightLength && stamps.matches(slot, next)) {
            counters.arrived();
            sequence = next++;
        } else {
            sequence = unexpected(slot, rightLength);
        }
        stamps.wipe(slot);
        return sequence;
    }

    /**
     * Checks the slot to which the next message must have been written.
     *
     * @param completed whether a completion came for this very message, not just for a later one
     * @return its sequence number, or {@link #FAILED}
     */
    public long written(int slot, boolean completed) {
        long sequence = FAILED;
        // On UC a write without a completion is most likely lost, which is not worth a wait.
        if (stamps.matches(slot, next) || ((reliable || completed) && cameLate(slot, next))) {
            counters.arrived();
            sequence = next;
        } else if (!completed
                && (reliable ? stamps.isWiped(slot) : !stamps.endsMatch(slot, next))) {
            // UC drops the rest of a message after a lost packet, so half of one is a loss.
            counters.note(Fault.LOST, next, 1);
        } else {
            damaged(slot);
        }
        stamps.wipe(slot);
        next++;
        return sequence;
    }

    /**
     * As {@link #written}, for a message of several SGEs on UC. It may travel as several work
     * requests, of which any can be lost alone. The slot must have been all zeros, and is left so.
     */
    public void writtenInParts(int slot, boolean completed, int sges) {
        if (stamps.lacksWholeSges(slot, next, sges)) {
            counters.note(Fault.LOST, next++, 1);
        } else {
            written(slot, completed);
        }
        stamps.zero(slot);
    }

    /**
     * Checks a slot into which the peer's buffer with the given stamp was read. Returns the read's
     * sequence number, or {@link #FAILED}.
     */
    public long fetched(int slot, long stamp) {
        long sequence = FAILED;
        if (stamps.matches(slot, stamp) || cameLate(slot, stamp)) {
            counters.arrived();
            sequence = next;
        } else {
            damaged(slot);
        }
        stamps.wipeAll(slot);
        next++;
        return sequence;
    }

    /**
     * Compares a part of the body of a message whose counters have passed. A difference makes the
     * message corrupt, and its rest must then be left alone.
     */
    boolean compareBody(int slot, long sequence, int from, int to) {
        counters.compared(to - from);
        if (stamps.patternMatches(slot, from, to)) {
            return true;
        }
        if (stamps.fetchAgain(slot) && stamps.patternMatches(slot, from, to)) {
            counters.cameLate();
            return true;
        }
        counters.note(Fault.CORRUPT, sequence, 1);
        return false;
    }

    /** Counts bytes of a body that another thread has found sound. */
    void countCompared(int bytes) {
        counters.compared(bytes);
    }

    private boolean cameLate(int slot, long stamp) {
        boolean sound = stamps.fetchAgain(slot) && stamps.matches(slot, stamp);
        if (sound) {
            counters.cameLate();
        }
        return sound;
    }

    /** The number of the sound message in the slot, or {@link Stamps#UNREADABLE}. */
    private long numberIn(int slot) {
        long claimed = stamps.claimed(slot, next, !reliable && stamps.wrapsEasily());
        return claimed == Stamps.UNREADABLE
                        || stamps.isWiped(slot)
                        || !stamps.matches(slot, claimed)
                ? Stamps.UNREADABLE
                : claimed;
    }

    private void damaged(int slot) {
        counters.arrived();
        counters.note(stamps.isWiped(slot) ? Fault.UNWRITTEN : Fault.CORRUPT, next, 1);
    }

    private long unexpected(int slot, boolean rightLength) {
        long claimed = rightLength ? numberIn(slot) : Stamps.UNREADABLE;
        if (claimed == Stamps.UNREADABLE && rightLength && stamps.fetchAgain(slot)) {
            claimed = numberIn(slot);
            if (claimed != Stamps.UNREADABLE) {
                counters.cameLate();
            }
        }
        if (claimed == Stamps.UNREADABLE) {
            // A damaged message's number cannot be trusted, so it takes the expected one's place.
            damaged(slot);
            next++;
        } else if (claimed == next) {
            counters.arrived();
            return next++;
        } else if (claimed > next) {
            counters.arrived();
            counters.note(Fault.LOST, next, claimed - next);
            gaps.add(next, claimed);
            lastLeapFrom = next;
            lastLeapTo = claimed;
            next = claimed + 1;
            return claimed;
        } else if (reliable || claimed >= counters.runStart()) {
            // Otherwise it is a straggler that an earlier run has counted as lost.
            counters.arrived();
            boolean late = gaps.fill(claimed);
            counters.note(late ? Fault.REORDERED : Fault.DUPLICATED, claimed, 1);
            return late ? claimed : FAILED;
        }
        return FAILED;
    }
}
