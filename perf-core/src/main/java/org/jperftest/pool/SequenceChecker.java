package org.jperftest.pool;

import org.jperftest.pool.MessageCounters.Fault;
import org.jperftest.result.Tally;

/** Checks the messages of one queue pair in the order of their arrival, and each only once. */
public final class SequenceChecker {
    /** What a check returns in place of a sequence number if the message has not passed. */
    public static final long FAILED = Long.MIN_VALUE;

    private final Stamps stamps;
    private final MessageCounters ledger;
    private final boolean reliable;
    private final Gaps gaps = new Gaps();
    private long next;
    private long lastLeapFrom;
    private long lastLeapTo = -1;

    public SequenceChecker(Stamps stamps, MessageCounters ledger, boolean reliable) {
        this.stamps = stamps;
        this.ledger = ledger;
        this.reliable = reliable;
        this.next = ledger.first();
    }

    /** The number of the message that is expected next. */
    public long next() {
        return next;
    }

    /** Ends a run. What is still missing is lost, and the next run starts at {@code end}. */
    public Tally settle(long end) {
        // Damage can turn a short counter into a number that was never sent.
        if (lastLeapTo >= end && (reliable || !stamps.wrapsEasily())) {
            ledger.note(Fault.CORRUPT, lastLeapFrom);
        }
        lastLeapTo = -1;
        next = end;
        return ledger.settle(end);
    }

    /**
     * Checks a received message, which could be any of the sender's. Returns its sequence number,
     * or {@link #FAILED}.
     */
    public long received(int slot, boolean rightLength) {
        long sequence;
        if (rightLength && stamps.matches(slot, next)) {
            ledger.arrived(1);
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
        if (stamps.matches(slot, next)) {
            ledger.arrived(1);
            sequence = next;
        } else if (!completed
                && (reliable ? stamps.isWiped(slot) : !stamps.endsMatch(slot, next))) {
            // UC drops the rest of a message after a lost packet, so half of one is a loss.
            ledger.skipped(next, 1);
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
            ledger.skipped(next++, 1);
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
        if (stamps.matches(slot, stamp)) {
            ledger.arrived(1);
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
        ledger.compared(to - from);
        if (stamps.patternMatches(slot, from, to)) {
            return true;
        }
        ledger.note(Fault.CORRUPT, sequence);
        return false;
    }

    private void damaged(int slot) {
        ledger.arrived(1);
        ledger.note(stamps.isWiped(slot) ? Fault.UNWRITTEN : Fault.CORRUPT, next);
    }

    private long unexpected(int slot, boolean rightLength) {
        long claimed = stamps.claimed(slot, next, !reliable && stamps.wrapsEasily());
        if (claimed == Stamps.UNREADABLE
                || stamps.isWiped(slot)
                || !rightLength
                || !stamps.matches(slot, claimed)) {
            // A damaged message's number cannot be trusted, so it takes the expected one's place.
            damaged(slot);
            next++;
        } else if (claimed > next) {
            ledger.arrived(1);
            ledger.skipped(next, claimed - next);
            gaps.add(next, claimed);
            lastLeapFrom = next;
            lastLeapTo = claimed;
            next = claimed + 1;
            return claimed;
        } else if (reliable || claimed >= ledger.first()) {
            // Otherwise it is a straggler that an earlier run has counted as lost.
            ledger.arrived(1);
            boolean late = gaps.fill(claimed);
            ledger.note(late ? Fault.REORDERED : Fault.DUPLICATED, claimed);
            return late ? claimed : FAILED;
        }
        return FAILED;
    }
}
