package org.jperftest.measure;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Ledger;
import org.jperftest.pool.ReceivePool;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Transport;

/**
 * A lane's posted receives for one message size: checks each message, then posts its buffer again.
 */
final class Inbox {
    private final CompletionQueue completions;
    private final List<Rail> rails;
    private final ReceivePool[] pools;
    private final Ledger[] ledgers;

    /** Empty without validation, when arrivals are only counted. */
    private final SequenceChecker[] checkers;

    /** With a shared queue: each queue pair's number above its index, sorted. Otherwise empty. */
    private final long[] railsByNumber;

    private final int receivedBytes;

    Inbox(Lane lane, Cut cut) {
        Plan plan = lane.plan;
        completions = lane.receiveCompletions;
        rails = lane.rails;
        int header = plan.transport() == Transport.UD ? Transport.GRH_BYTES : 0;
        receivedBytes = cut.messageBytes() + header;
        pools = new ReceivePool[lane.receiveRequests.size()];
        ledgers = new Ledger[rails.size()];
        checkers = new SequenceChecker[plan.validates() ? rails.size() : 0];
        railsByNumber = new long[pools.length < rails.size() ? rails.size() : 0];
        for (Rail rail : rails) {
            int i = rail.index;
            Slots slots = lane.cut(rail.exposed, cut.messageBytes(), cut.depths().rxDepth());
            ledgers[i] = new Ledger(rail.received);
            if (plan.validates()) {
                var stamps = new Stamps(slots, plan.get(Flags.VALIDATE), rail.inboundSalt);
                stamps.wipeEach();
                checkers[i] =
                        new SequenceChecker(stamps, ledgers[i], plan.transport() == Transport.RC);
            }
            if (i < pools.length) {
                long allowance =
                        Math.min(cut.receiveAllowance(), Quota.ENDLESS / rails.size())
                                * (rails.size() / pools.length);
                pools[i] =
                        new ReceivePool(
                                lane.receiveRequests.get(i),
                                slots.withHeader(header),
                                slots.count(),
                                i,
                                cut.depths().recvPostList(),
                                allowance);
            }
            if (railsByNumber.length > 0) {
                railsByNumber[i] = ((long) rail.queuePair.number() << Integer.SIZE) | i;
            }
        }
        Arrays.sort(railsByNumber);
    }

    /** Takes one entry of the receive queue's latest poll. */
    void take(int entry) {
        completions.requireSuccess(entry);
        long id = completions.id(entry);
        int pool = ReceivePool.tag(id);
        int rail = railsByNumber.length == 0 ? pool : railOf(completions.queuePair(entry));
        if (checkers.length == 0) {
            ledgers[rail].arrived(1);
        } else {
            checkers[rail].received(
                    ReceivePool.slot(id), completions.byteCount(entry) == receivedBytes);
        }
        pools[pool].release(id);
    }

    private int railOf(int queuePair) {
        int found = Arrays.binarySearch(railsByNumber, (long) queuePair << Integer.SIZE);
        return (int) railsByNumber[found >= 0 ? found : -found - 1];
    }

    void flush() {
        for (ReceivePool pool : pools) {
            pool.flush();
        }
    }

    int poolCount() {
        return pools.length;
    }

    boolean hasReached(long[] sent) {
        for (int i = 0; i < ledgers.length; i++) {
            if (ledgers[i].accounted() < sent[i]) {
                return false;
            }
        }
        return true;
    }

    List<Tally> settle(long[] sent) {
        flush();
        var tallies = new ArrayList<Tally>();
        for (int i = 0; i < ledgers.length; i++) {
            rails.get(i).received = sent[i];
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
        long[] left = new long[rails.size()];
        for (int i = 0; i < pools.length; i++) {
            left[i] = pools[i].posted();
        }
        return left;
    }
}
