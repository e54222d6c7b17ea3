package org.jperftest.pool;

import org.jspecify.annotations.Nullable;

/** Counts one queue pair's messages through a run, and remembers the first bad one. */
public final class Ledger {
    /** What can be wrong with a message. */
    public enum Fault {
        LOST("was lost"),
        DUPLICATED("arrived twice"),
        REORDERED("arrived after a later one"),
        CORRUPT("was damaged"),
        UNWRITTEN("completed without its buffer being written");

        private final String words;

        Fault(String words) {
            this.words = words;
        }
    }

    private long first;
    private long checked;
    private long duplicated;
    private long reordered;
    private long corrupt;
    private @Nullable Fault firstFault;
    private long firstFaultSequence;

    /** Starts counting at the sequence number of the first run's first message. */
    public Ledger(long first) {
        this.first = first;
    }

    /** Counts messages that arrived, good or bad. */
    public void arrived(int messages) {
        checked += messages;
    }

    /** Notes a fault. The number lost is not counted here but follows from the sender's count. */
    public void note(Fault fault, long sequence) {
        switch (fault) {
            case LOST -> {}
            case DUPLICATED -> duplicated++;
            case REORDERED -> reordered++;
            case CORRUPT, UNWRITTEN -> corrupt++;
        }
        // A gap that is explained later was not a loss after all.
        if (firstFault == null || (firstFault == Fault.LOST && sequence == firstFaultSequence)) {
            firstFault = fault;
            firstFaultSequence = sequence;
        }
    }

    /** The sequence number of this run's first message. */
    public long first() {
        return first;
    }

    /** The sequence number that the run has reached if nothing was lost. */
    public long accounted() {
        return first + checked - duplicated;
    }

    /** Ends the run at the sender's count, which shows a lost tail too, and starts the next. */
    public Tally settle(long end) {
        long missing = end - accounted();
        if (missing != 0 && firstFault == null) {
            firstFault = missing > 0 ? Fault.LOST : Fault.DUPLICATED;
            firstFaultSequence = Math.min(accounted(), end - 1);
        }
        String firstBad =
                firstFault == null
                        ? null
                        : "message " + (firstFaultSequence - first + 1) + " " + firstFault.words;
        var tally =
                new Tally(
                        checked,
                        Math.max(missing, 0),
                        duplicated + Math.max(-missing, 0),
                        reordered,
                        corrupt,
                        firstBad);
        first = end;
        checked = 0;
        firstFault = null;
        duplicated = 0;
        reordered = 0;
        corrupt = 0;
        return tally;
    }
}
