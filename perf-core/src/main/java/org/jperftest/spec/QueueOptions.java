package org.jperftest.spec;

import static org.jperftest.spec.Flags.EVENTS;
import static org.jperftest.spec.Flags.INLINE;
import static org.jperftest.spec.Flags.PARTITION;
import static org.jperftest.spec.Flags.PIECES;
import static org.jperftest.spec.Flags.QUEUE_PAIRS;
import static org.jperftest.spec.Flags.SHARED_RECEIVES;
import static org.jperftest.spec.Flags.THREADS;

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
