package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import org.jperftest.pool.MessageCounters;
import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.ReceivePool;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Transport;

/**
 * A worker's posted receives for one message size: checks each message, then posts its buffer
 * again.
 */
final class PostedReceives {
    private final CompletionQueue completions;
    private final Workload work;
    private final ReceivePool[] pools;

    private final MessageCounters[] counters;

    /** Empty without validation, when arrivals are only counted. */
    private final SequenceChecker[] checkers;

    /** With a shared queue: each queue pair's number above its index, sorted. Otherwise empty. */
    private final long[] indexByNumber;

    private final int receivedBytes;

    /** Empty unless bodies wait to be compared. */
    private final PendingBodies.Source[] pending;

    /** One for each pool on a GPU. Otherwise empty. */
    private final FetchBatch[] batches;

    PostedReceives(Workload work) {
        this.work = work;
        Worker worker = work.worker;
        PendingBodies bodies = work.bodies;
        pending = new PendingBodies.Source[bodies == null ? 0 : worker.qps.size()];
        Plan plan = worker.plan;
        completions = worker.receiveCompletions;
        List<QueuePairContext> qps = worker.qps;
        int header = !plan.transport().isConnected() ? Transport.GRH_BYTES : 0;
        receivedBytes = work.messageBytes + header;
        pools = new ReceivePool[worker.receiveRequests.size()];
        batches = new FetchBatch[plan.copiesSlots() ? pools.length : 0];
        counters = new MessageCounters[qps.size()];
        checkers = new SequenceChecker[plan.validates() ? qps.size() : 0];
        indexByNumber = new long[pools.length < qps.size() ? qps.size() : 0];
        for (QueuePairContext qp : qps) {
            int i = qp.index;
            Slots slots = work.exposedSlots(qp);
            counters[i] = qp.counters;
            if (plan.validates()) {
                checkers[i] = work.newChecker(qp, slots);
            }
            if (i < pools.length) {
                long allowance =
                        Math.min(work.receiveAllowance(), RunLimit.ENDLESS / qps.size())
                                * (qps.size() / pools.length);
                pools[i] =
                        new ReceivePool(
                                worker.receiveRequests.get(i),
                                slots.withHeader(header),
                                slots.count(),
                                i,
                                work.depths.recvPostList(),
                                allowance);
            }
            if (i < batches.length) {
                batches[i] =
                        requireNonNull(
                                FetchBatch.of(
                                        work,
                                        slots,
                                        work.targetBatch(),
                                        Slots.Part.HEAD,
                                        (slot, _, detail) ->
                                                checkers[detail >> 1].received(
                                                        slot, (detail & 1) != 0),
                                        (slot, id, detail, sequence) ->
                                                release(detail >> 1, slot, id, sequence)));
            }
            if (bodies != null) {
                pending[i] =
                        bodies.forQueuePair(
                                checkers[i], pools[Math.min(i, pools.length - 1)]::release);
            }
            if (indexByNumber.length > 0) {
                indexByNumber[i] = ((long) qp.queuePair.number() << Integer.SIZE) | i;
            }
        }
        Arrays.sort(indexByNumber);
    }

    /** Takes one entry of the receive queue's latest poll. */
    void take(int entry) {
        completions.requireSuccess(entry);
        long id = completions.id(entry);
        int pool = ReceivePool.tag(id);
        int qp = indexByNumber.length == 0 ? pool : indexOf(completions.queuePair(entry));
        if (checkers.length == 0) {
            counters[qp].arrived();
            pools[pool].release(id);
            return;
        }
        int slot = ReceivePool.slot(id);
        boolean rightLength = completions.byteCount(entry) == receivedBytes;
        if (batches.length == 0) {
            release(qp, slot, id, checkers[qp].received(slot, rightLength));
        } else {
            batches[pool].add(slot, id, qp << 1 | (rightLength ? 1 : 0));
        }
    }

    private void release(int qp, int slot, long id, long sequence) {
        if (pending.length == 0) {
            pools[ReceivePool.tag(id)].release(id);
        } else {
            pending[qp].add(slot, sequence, id);
        }
    }

    private int indexOf(int queuePair) {
        int found = Arrays.binarySearch(indexByNumber, (long) queuePair << Integer.SIZE);
        return (int) indexByNumber[found >= 0 ? found : -found - 1];
    }

    void flush() {
        for (ReceivePool pool : pools) {
            pool.flush();
        }
    }

    /** How many of a queue pair's messages keep their buffers until their bodies are compared. */
    int held(int qp) {
        return pending.length == 0 ? 0 : pending[qp].held();
    }

    int poolCount() {
        return pools.length;
    }

    /** The sequence number that a queue pair's arrivals have reached, without duplicates. */
    long accounted(int qp) {
        return counters[qp].accounted();
    }

    boolean hasReached(long[] sent) {
        for (int i = 0; i < counters.length; i++) {
            if (accounted(i) < sent[i]) {
                return false;
            }
        }
        return true;
    }

    void endRun(long[] sent) {
        work.compareRest();
        flush();
        for (int i = 0; i < counters.length; i++) {
            if (checkers.length == 0) {
                counters[i].endRun(sent[i]);
            } else {
                checkers[i].endRun(sent[i]);
            }
        }
    }

    /**
     * Stops posting, throws away what has arrived, and returns each pool's receives that are left.
     */
    long[] discard() {
        for (ReceivePool pool : pools) {
            pool.retire();
        }
        for (int count; (count = completions.poll()) > 0; ) {
            for (int i = 0; i < count; i++) {
                completions.requireSuccess(i);
                pools[ReceivePool.tag(completions.id(i))].release(completions.id(i));
            }
        }
        long[] left = new long[counters.length];
        for (int i = 0; i < pools.length; i++) {
            left[i] = pools[i].posted();
        }
        return left;
    }
}
