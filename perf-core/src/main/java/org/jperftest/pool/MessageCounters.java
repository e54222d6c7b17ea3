package org.jperftest.pool;

import java.lang.invoke.VarHandle;
import java.util.List;
import org.jperftest.result.Tally;
import org.jspecify.annotations.Nullable;

/**
 * The counts of one queue pair's arrivals since it was made. Only its polling thread writes them,
 * and nothing resets them: a run, a row or an interval is the difference of two {@link #snapshot}s,
 * which any thread may take.
 */
public final class MessageCounters {
    /** What can be wrong with a message. */
    public enum Fault {
        LOST("was lost"),
        LOST_AFTER_COMPLETION("was lost after its send had completed"),
        DUPLICATED("arrived twice"),
        REORDERED("arrived after a later one"),
        CORRUPT("was damaged"),
        UNWRITTEN("completed without its buffer being written");

        private final String words;

        Fault(String words) {
            this.words = words;
        }
    }

    private long checked;
    private long lost;
    private long duplicated;
    private long reordered;
    private long corrupt;
    private long late;
    private long bytes;
    private long bytesCompared;
    private int messageBytes;
    private int bytesPerCheck;

    /** The sequence number of the first message of the run under way, or of the next run. */
    private long runStart;

    /** What {@link #accounted} adds to the arrivals: the first number, and earlier runs' losses. */
    private long offset;

    private long lostBeforeRun;

    /** The first bad message of the latest run, and its place in that run. */
    private @Nullable Fault firstFault;

    private long firstFaultIndex;

    public MessageCounters(long firstSequence) {
        runStart = firstSequence;
        offset = firstSequence;
    }

    /** Sets the size of the messages from now on, and how much of each a check compares. */
    public void setSize(int messageBytes, int bytesPerCheck) {
        this.messageBytes = messageBytes;
        this.bytesPerCheck = bytesPerCheck;
    }

    /** From now on a snapshot names the first bad message of the new run. */
    public void beginRun() {
        firstFault = null;
    }

    /** Counts a message that arrived, good or bad. */
    public void arrived() {
        checked++;
        bytes += messageBytes;
        bytesCompared += bytesPerCheck;
    }

    /** Counts a message that was sound only at a second look. */
    public void cameLate() {
        late++;
    }

    /** Counts bytes of a body that were compared after their message had arrived. */
    void compared(int bodyBytes) {
        bytesCompared += bodyBytes;
    }

    /** Counts so many messages with this fault, from this sequence number on. */
    public void note(Fault fault, long sequence, long messages) {
        switch (fault) {
            case LOST, LOST_AFTER_COMPLETION -> lost += messages;
            case DUPLICATED -> duplicated += messages;
            case REORDERED -> {
                reordered += messages;
                lost = Math.max(lost - messages, lostBeforeRun);
            }
            case CORRUPT, UNWRITTEN -> corrupt += messages;
        }
        // A gap that is explained later was not a loss after all.
        if (firstFault == null
                || (firstFault == Fault.LOST && sequence - runStart == firstFaultIndex)) {
            firstFault = fault;
            firstFaultIndex = sequence - runStart;
        }
    }

    /** Ends the run at the sender's count, which shows a lost tail too. */
    public void endRun(long end) {
        long missing = end - accounted();
        lost = lostBeforeRun;
        if (missing != 0) {
            note(
                    missing > 0 ? Fault.LOST : Fault.DUPLICATED,
                    Math.min(accounted(), end - 1),
                    Math.abs(missing));
        }
        offset += end - accounted();
        runStart = end;
        lostBeforeRun = lost;
    }

    /** The sequence number of the first message of the run under way, or of the next run. */
    public long runStart() {
        return runStart;
    }

    /** The sequence number that the run has reached if nothing was lost. */
    public long accounted() {
        return offset + checked - duplicated;
    }

    /**
     * The sum of these queue pairs' counts, as of their writers' last release fence. Until a run
     * has ended, a message is lost only if a later one has come.
     */
    public static Tally snapshot(List<MessageCounters> queuePairs) {
        VarHandle.acquireFence();
        long[] sum = new long[8];
        String firstBad = null;
        // Not a Tally for each: with many queue pairs, heartbeats would cause collections.
        for (MessageCounters one : queuePairs) {
            sum[0] += one.checked;
            sum[1] += one.lost;
            sum[2] += one.duplicated;
            sum[3] += one.reordered;
            sum[4] += one.corrupt;
            sum[5] += one.late;
            sum[6] += one.bytes;
            sum[7] += one.bytesCompared;
            Fault fault = one.firstFault;
            if (firstBad == null && fault != null) {
                firstBad = "message " + (one.firstFaultIndex + 1) + " " + fault.words;
            }
        }
        return new Tally(sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7], firstBad);
    }
}
