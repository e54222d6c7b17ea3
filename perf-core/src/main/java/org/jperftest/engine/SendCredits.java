package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

/**
 * The flow control of a send bandwidth test on iWARP, as perftest has it: the receiver writes how
 * many messages it has taken into a 32-bit counter of the sender's, whose key names that counter.
 * Stock counts from 0 at each size, and two jperftest ends count on.
 */
final class SendCredits {
    private SendCredits() {}

    /** The sender's side of one queue pair. */
    static final class Reader {
        private final QueuePairContext qp;
        private final CreditMemory memory;
        private final long origin;

        Reader(QueuePairContext qp, boolean countsOn) {
            this.qp = qp;
            memory = requireNonNull(qp.creditQp.creditMemory);
            origin = countsOn ? Endpoint.FIRST_SEQUENCE : qp.sent;
            qp.credited = qp.sent;
            if (!countsOn) {
                memory.clearCounter();
            }
        }

        /** Books new credit. A count of more than was posted is a late one from the last size. */
        void refresh(long posted) {
            int more = memory.counter() - (int) (qp.credited - origin);
            if (more > 0 && more <= posted - qp.credited) {
                qp.credited += more;
            }
        }
    }

    /** The receiver's side of all of a worker's queue pairs. */
    static final class Granter {
        private final Worker worker;
        private final PostedReceives receives;
        private final QueuePairContext[] qps;
        private final long[] origins;
        private final long[] granted;
        private final int step;
        private final boolean reaps;

        /**
         * The count that lets a stock sender finish. A credit after it could land when the sender
         * has cleared its counter for the next size, and would stop it for good.
         */
        private final long enough;

        Granter(Workload work, PostedReceives receives) {
            worker = work.worker;
            this.receives = receives;
            qps = worker.qps.toArray(QueuePairContext[]::new);
            origins = new long[qps.length];
            granted = new long[qps.length];
            for (QueuePairContext qp : qps) {
                origins[qp.index] =
                        work.plan.peerTraits().tradesCounts()
                                ? Endpoint.FIRST_SEQUENCE
                                : qp.counters.runStart();
                granted[qp.index] = qp.counters.runStart() - origins[qp.index];
            }
            int slots = work.depths.rxDepth();
            step = Math.max(1, slots / 4);
            enough = work.receiveAllowance() - slots + 1;
            reaps = !worker.plan.posts();
        }

        void grant() {
            if (reaps) {
                worker.reapControls();
            }
            for (int i = 0; i < qps.length; i++) {
                long taken = qps[i].counters.accounted() - receives.held(i) - origins[i];
                if (taken - granted[i] >= step && granted[i] < enough) {
                    receives.flush(); // A credit promises receives that are posted.
                    granted[i] = qps[i].creditQp.writeCredit((int) taken) ? taken : granted[i];
                }
            }
        }
    }
}
