package org.jperftest.engine;

import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.result.Depths;
import org.jperftest.verbs.Opcode;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many messages one queue pair may post: by its depth, its credit and the run's end. It
 * also times bursts from their post to their completion.
 */
final class SendWindow {
    /**
     * Long messages are posted about this much at a time, so that completions are seen as they
     * come.
     */
    static final int BURST_BYTES = 64 * 1024;

    /** The timed bursts that a worker's queue pairs may have in flight together. */
    private static final int TIMED_BURSTS = 16384;

    private final RequestRing ring;
    private final QueuePairContext qp;
    private final Poster poster;
    private final int depth;
    private final int postList;
    private final int burst;

    /** How far the posts may be ahead of the credit, or no limit if messages need none. */
    private final long ringSlots;

    private final SendCredits.@Nullable Reader sendCredits;

    /**
     * Whether the peer hears of writes only from announcements, and whether one can be repeated.
     */
    private final boolean announces;

    private final boolean reminds;

    /** Whether each run starts with the peer's whole ring free. Stock takes them as one stream. */
    private final boolean startsAfresh;

    private final boolean fetches;
    private final int slots;

    /** The reads whose bodies wait in the spare slots. */
    private final PendingBodies.@Nullable Source pending;

    private final @Nullable FetchBatch batch;

    /** A queue of timed bursts: the sequence number after each, and the time before its post. */
    private final long[] timedEnds;

    private final long[] timedStarts;
    private int oldestTimed;
    private int nextTimed;

    private long first;
    private long posted;
    private long completed;
    private long limit;
    private int completedSlot;
    private boolean starved;
    private long stalls;
    private long bouncedBefore;

    SendWindow(Workload work, RequestRing ring, Poster poster) {
        Worker worker = work.worker;
        this.ring = ring;
        this.poster = poster;
        qp = ring.qp;
        depth = work.depths.txDepth();
        postList = work.depths.postList();
        burst = longestBurst(work.messageBytes, work.depths);
        int creditWindow = worker.geometry.creditWindow(work.peerSlots);
        ringSlots = creditWindow > 0 ? creditWindow : RunLimit.ENDLESS;
        startsAfresh = work.plan.peerTraits().tradesCounts();
        sendCredits =
                worker.geometry.creditsSends() ? new SendCredits.Reader(qp, startsAfresh) : null;
        announces = worker.plan.usesCredits();
        // On iWARP a reminder could find no receive, and TCP loses no announcement.
        reminds = announces && !worker.geometry.announcesBySend();
        fetches = work.plan.kind().fetches();
        slots = ring.slots.count();
        SequenceChecker reads = ring.checker();
        pending =
                reads == null || work.bodies == null
                        ? null
                        : work.bodies.forQueuePair(reads, _ -> poster.freeOldest(1));
        batch =
                fetches
                        ? ring.newBatch(work, (slot, _, _, sequence) -> release(slot, sequence))
                        : null;
        timedEnds =
                new long
                        [Integer.highestOneBit(
                                Math.clamp(TIMED_BURSTS / worker.qps.size(), 1, 2 * depth))];
        timedStarts = new long[timedEnds.length];
        posted = qp.sent;
        completed = posted;
    }

    /** The most messages that one step posts on a queue pair. */
    static int longestBurst(int messageBytes, Depths depths) {
        // The last request of a burst is signalled, so a burst is a whole multiple of -Q and of -l.
        int unit = Math.ceilDiv(depths.cqMod(), depths.postList()) * depths.postList();
        return Math.min(Math.max(1, BURST_BYTES / messageBytes / unit) * unit, depths.txDepth());
    }

    void begin(long messages) {
        first = posted;
        limit = posted + messages;

        qp.credited = startsAfresh ? posted : qp.credited;
        starved = false;
        stalls = 0;
        oldestTimed = nextTimed;
        bouncedBefore = poster.bouncedBytes();
    }

    /** How many messages may go now, if the run may have {@code allowed} by now in all. */
    int room(long allowed) {
        if (sendCredits != null) {
            sendCredits.refresh(posted);
        }
        long end =
                Math.min(
                        Math.min(completed + depth, qp.credited + ringSlots),
                        Math.min(posted + burst, Math.min(first + allowed, limit)));
        if (end < limit && postList > 1) {
            end -= (end - posted) % postList;
        }
        return (int) (end - posted);
    }

    /** Has the burst that is about to be posted timed from now, if there is room to remember it. */
    void time(int count, long now) {
        int at = nextTimed & (timedEnds.length - 1);
        if (nextTimed - oldestTimed < timedEnds.length) {
            timedEnds[at] = posted + count;
            timedStarts[at] = now;
            nextTimed++;
        }
    }

    /** Posts a burst of at most {@link #room} messages. */
    void post(int count) {
        long end = posted + count;
        // The target returns credit only for what it has been told of.
        starved = end < limit && qp.credited + ringSlots - end < postList;
        stalls += starved ? 1 : 0;
        poster.post(posted, end, starved || end == limit);
        posted = end;
    }

    /** Takes a completion, and returns how many more messages are done. */
    int complete(long sequence) {
        if (!poster.completed()) {
            return 0;
        }
        int count = (int) (sequence - completed);
        if (!fetches) {
            poster.freeOldest(count);
        } else {
            for (long next = completed; next < sequence; next++) {
                take(poster.slotOf(completedSlot), next);
                completedSlot = completedSlot + 1 == slots ? 0 : completedSlot + 1;
            }
        }
        completed = sequence;
        return count;
    }

    private void take(int slot, long sequence) {
        if (batch == null) {
            release(slot, ring.completed(slot, sequence) ? sequence : SequenceChecker.FAILED);
        } else {
            batch.add(slot, sequence, 0);
        }
    }

    private void release(int slot, long sequence) {
        if (pending == null) {
            poster.freeOldest(1);
        } else {
            pending.add(slot, sequence, 0);
        }
    }

    /** Records the timed bursts that have completed. */
    void sample(Samples samples, long now) {
        int mask = timedEnds.length - 1;
        while (oldestTimed != nextTimed && timedEnds[oldestTimed & mask] <= completed) {
            samples.record(now - timedStarts[oldestTimed++ & mask]);
        }
    }

    /** Ends the run soon. A write test posts one more, whose immediate data announces the last. */
    void wrapUp() {
        limit = Math.min(limit, posted + (announces ? 1 : 0));
    }

    /** Repeats the last announcement while no credit comes, in case that or its answer was lost. */
    void remind() {
        if (reminds && lacksCredit()) {
            qp.postControl(Opcode.WRITE_WITH_IMMEDIATE, CreditChannel.reminder(posted));
        }
    }

    boolean lacksCredit() {
        return starved && qp.credited + ringSlots - posted < postList;
    }

    boolean isFinished() {
        return completed == limit;
    }

    boolean isDrained() {
        return completed == posted;
    }

    void endRun() {
        ring.endRun(posted);
    }

    /** How often it used up its credit in this run. */
    long stalls() {
        return stalls;
    }

    long bouncedBytes() {
        return poster.bouncedBytes() - bouncedBefore;
    }
}
