package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jperftest.pool.MessageCounters;
import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.ReceivePool;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Tally;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * A worker's posted receives for one message size: checks each message, then posts its buffer
 * again.
 */
final class PostedReceives {
    private final CompletionQueue completions;
    private final List<QueuePairContext> qps;
    private final ReceivePool[] pools;
    private final MessageCounters[] ledgers;

    /** Empty without validation, when arrivals are only counted. */
    private final SequenceChecker[] checkers;

    /** With a shared queue: each queue pair's number above its index, sorted. Otherwise empty. */
    private final long[] indexByNumber;

    private final int receivedBytes;
    private final @Nullable PendingBodies bodies;

    /** Empty unless bodies wait to be compared. */
    private final PendingBodies.Source[] pending;

    PostedReceives(Worker worker, SizeLayout layout, @Nullable PendingBodies bodies) {
        this.bodies = bodies;
        pending = new PendingBodies.Source[bodies == null ? 0 : worker.qps.size()];
        Plan plan = worker.plan;
        completions = worker.receiveCompletions;
        qps = worker.qps;
        int header = plan.transport() == Transport.UD ? Transport.GRH_BYTES : 0;
        receivedBytes = layout.messageBytes() + header;
        pools = new ReceivePool[worker.receiveRequests.size()];
        ledgers = new MessageCounters[qps.size()];
        checkers = new SequenceChecker[plan.validates() ? qps.size() : 0];
        indexByNumber = new long[pools.length < qps.size() ? qps.size() : 0];
        for (QueuePairContext qp : qps) {
            int i = qp.index;
            Slots slots =
                    worker.slots(qp.exposed, layout.messageBytes(), layout.depths().rxDepth());
            if (plan.validates()) {
                Stamps stamps =
                        worker.inboundStamps(
                                qp,
                                slots,
                                bodies != null || PingPongLoop.checksWhileTimed(worker, layout));
                ledgers[i] = requireNonNull(qp.ledger);
                checkers[i] =
                        new SequenceChecker(stamps, ledgers[i], plan.transport() == Transport.RC);
            } else {
                ledgers[i] = qp.newLedger(qp.received, layout.messageBytes(), 0);
            }
            if (i < pools.length) {
                long allowance =
                        Math.min(layout.receiveAllowance(), RunLimit.ENDLESS / qps.size())
                                * (qps.size() / pools.length);
                pools[i] =
                        new ReceivePool(
                                worker.receiveRequests.get(i),
                                slots.withHeader(header),
                                slots.count(),
                                i,
                                layout.depths().recvPostList(),
                                allowance);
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
            ledgers[qp].arrived(1);
        } else {
            int slot = ReceivePool.slot(id);
            long sequence =
                    checkers[qp].received(slot, completions.byteCount(entry) == receivedBytes);
            if (pending.length > 0) {
                pending[qp].add(slot, sequence, id);
                return;
            }
        }
        pools[pool].release(id);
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
        return ledgers[qp].accounted();
    }

    boolean hasReached(long[] sent) {
        for (int i = 0; i < ledgers.length; i++) {
            if (accounted(i) < sent[i]) {
                return false;
            }
        }
        return true;
    }

    List<Tally> settle(long[] sent) {
        if (bodies != null) {
            bodies.drain();
        }
        flush();
        var tallies = new ArrayList<Tally>();
        for (int i = 0; i < ledgers.length; i++) {
            qps.get(i).received = sent[i];
            tallies.add(
                    checkers.length == 0
                            ? ledgers[i].settle(sent[i])
                            : checkers[i].settle(sent[i]));
        }
        return tallies;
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
        long[] left = new long[qps.size()];
        for (int i = 0; i < pools.length; i++) {
            left[i] = pools[i].posted();
        }
        return left;
    }
}
