package org.jperftest.session;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jperftest.result.Interval.Wait;

/**
 * Finds the waits for progress at one message size, from frequent looks at a count of messages. It
 * holds each against the time that a message has taken so far, so a slow link has no outages.
 */
final class ProgressWatch {
    /** After a longer time between two looks, the messages may have come at any moment in it. */
    private static final long UNWATCHED_NANOS = 200_000_000;

    private final long batch;
    private final double patienceSeconds;
    private final long start;
    private final long firstCount;
    private final List<Wait> outages = new ArrayList<>();

    private long count;
    private long lookedAt;
    private long progressAt;
    private Instant progressTime;
    private boolean inOutage;
    private long nanosInOutages;
    private long longestWait;

    /**
     * Starts at a reading.
     *
     * @param batch how many messages may cross the link before the count moves
     * @param patienceSeconds a wait that is an outage however slow the messages have been
     */
    ProgressWatch(Intervals.Reading first, long batch, double patienceSeconds) {
        this.batch = batch;
        this.patienceSeconds = patienceSeconds;
        start = first.nanos();
        lookedAt = start;
        progressAt = start;
        progressTime = first.time();
        firstCount = first.messages();
        count = firstCount;
    }

    /** Takes the count at a moment. */
    void look(long nanos, Instant time, long messages) {
        long wait = Math.max(nanos - progressAt, 0);
        long moved = messages - count;
        longestWait = Math.max(longestWait, wait);
        // The wait itself is part of the average, so a first message is never judged by nothing.
        double perMessage = (nanos - start - nanosInOutages) / 1e9 / (messages - firstCount);
        long due = nanos - lookedAt > UNWATCHED_NANOS ? Math.max(batch, moved) : batch;
        if (inOutage
                || Wait.isOutage(wait / 1e9, (double) due * perMessage)
                || wait / 1e9 > patienceSeconds) {
            noteOutage(wait);
        }
        lookedAt = nanos;
        if (moved > 0) {
            nanosInOutages += inOutage ? wait : 0;
            inOutage = false;
            count = messages;
            progressAt = nanos;
            progressTime = time;
        }
    }

    /**
     * Takes the last count, and returns the moment at which the traffic ended. The time after the
     * last message belongs to the run only if it is an outage.
     */
    long finish(long nanos, Instant time, long messages) {
        look(nanos, time, messages);
        if (count == firstCount && Wait.isOutage((nanos - start) / 1e9, 0)) {
            noteOutage(nanos - start);
        }
        return inOutage || count == firstCount ? nanos : progressAt;
    }

    private void noteOutage(long nanos) {
        if (inOutage && !outages.isEmpty()) {
            outages.removeLast();
        }
        outages.add(new Wait(progressTime, progressTime.plusNanos(nanos)));
        inOutage = true;
    }

    double longestWaitSeconds() {
        return longestWait / 1e9;
    }

    List<Wait> outages() {
        return List.copyOf(outages);
    }

    /** Forgets the longest wait and the outages, once an interval has taken them. */
    void startInterval() {
        longestWait = 0;
        outages.clear();
    }
}
