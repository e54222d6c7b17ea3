package org.jperftest.plan.internal;

import static org.jperftest.plan.Flags.EVENTS;
import static org.jperftest.plan.Flags.INLINE;
import static org.jperftest.plan.Flags.PARTITION;
import static org.jperftest.plan.Flags.PIECES;
import static org.jperftest.plan.Flags.QUEUE_PAIRS;
import static org.jperftest.plan.Flags.SHARED_RECEIVES;
import static org.jperftest.plan.Flags.THREADS;

import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;

/**
 * How an end's queue pairs are made.
 *
 * @param sges the SGEs that each message is gathered from
 * @param partition the index in the partition key table
 */
public record QueueOptions(
        int queuePairs,
        int threads,
        int inlineBytes,
        int sges,
        int partition,
        boolean events,
        boolean sharedReceives,
        int pollBatch) {
    public static final int MOST_QUEUE_PAIRS = Flags.MAX_QUEUE_PAIRS;

    public static QueueOptions of(Plan plan) {
        return new QueueOptions(
                plan.get(QUEUE_PAIRS),
                plan.get(THREADS),
                plan.get(INLINE),
                plan.get(PIECES),
                plan.get(PARTITION),
                plan.get(EVENTS),
                plan.get(SHARED_RECEIVES) && plan.isTarget(),
                plan.get(Flags.POLL_BATCH));
    }
}
