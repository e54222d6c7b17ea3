package org.jperftest.pool;

import java.lang.invoke.VarHandle;
import java.util.List;
import org.jperftest.result.Tally;
import org.jspecify.annotations.Nullable;

/**
 * Counts one queue pair's messages through a run, and remembers the first bad one. One thread
 * writes it, and any may read {@link #soFar}.
 */
public final class MessageCounters {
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

    private final int messageBytes;
    private final int bytesPerCheck;
    private long first;
    private long bodyBytes;
    private long checked;
    private long duplicated;
    private long reordered;
    private long corrupt;
    private long skipped;
    private @Nullable Fault firstFault;
    private long firstFaultSequence;

    /**
     * Starts counting at the sequence number of the first run's first message.
     *
     * @param bytesPerCheck how much of a message has been compared when it counts as arrived
     */
    public MessageCounters(long first, int messageBytes, int bytesPerCheck) {
        this.first = first;
        this.messageBytes = messageBytes;
        this.bytesPerCheck = bytesPerCheck;
    }

    /** Counts bytes of a body that were compared after their message had arrived. */
    void compared(int bytes) {
        bodyBytes += bytes;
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

    /** Notes that the messages from this number on have been passed over by a later one. */
    void skipped(long sequence, long messages) {
        skipped += messages;
        note(Fault.LOST, sequence);
    }

    /**
     * The sum of the runs under way, as of their writers' last release fence. Without the senders'
     * counts, a message is lost only if a later one has come.
     */
    public static Tally soFar(List<MessageCounters> ledgers) {
        VarHandle.acquireFence();
        Tally sum = Tally.EMPTY;
        for (MessageCounters ledger : ledgers) {
            sum = sum.plus(ledger.tally(Math.max(ledger.skipped - ledger.reordered, 0), 0));
        }
        return sum;
    }

    private Tally tally(long lost, long surplus) {
        return new Tally(
                checked,
                lost,
                duplicated + surplus,
                reordered,
                corrupt,
                checked * messageBytes,
                checked * bytesPerCheck + bodyBytes,
                firstBad());
    }

    private @Nullable String firstBad() {
        Fault fault = firstFault;
        return fault == null
                ? null
                : "message " + (firstFaultSequence - first + 1) + " " + fault.words;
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

        Tally tally = tally(Math.max(missing, 0), Math.max(-missing, 0));
        first = end;
        bodyBytes = 0;
        skipped = 0;
        checked = 0;
        firstFault = null;
        duplicated = 0;
        reordered = 0;
        corrupt = 0;
        return tally;
    }
}
