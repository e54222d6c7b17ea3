package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.jperftest.verbs.CompletionQueue;

/** How an end of a ping-pong learns of the peer's message, and takes it. */
interface PingPongArrivals {
    boolean hasArrived();

    /** Checks the message that has arrived, and frees its buffer. Returns false for a duplicate. */
    boolean take();

    /** Changes the outgoing message, if need be, just before it is posted. */
    default void beforePost(long sequence) {}

    /** The tally of the messages before {@code end}, if they are counted. */
    List<Tally> settle(long end);

    /** A send is known from its completion. */
    record Received(CompletionQueue completions, PostedReceives receives)
            implements PingPongArrivals {
        @Override
        public boolean hasArrived() {
            return completions.poll() > 0;
        }

        @Override
        public boolean take() {
            long before = receives.accounted(0);
            receives.take(0);
            return receives.accounted(0) > before;
        }

        @Override
        public List<Tally> settle(long end) {
            return receives.settle(new long[] {end});
        }
    }

    /** A validated write is known from its stamps, in a ring of slots. */
    final class Stamped implements PingPongArrivals {
        /**
         * A write's bytes land in any order, so its middle may trail its ends: by long, if a
         * software device's thread loses its core between them.
         */
        private static final long FIRST_GRACE_NANOS = 500_000_000;

        /** Once one message has proved damaged, the verdict no longer depends on the wait. */
        private static final long LATER_GRACE_NANOS = 20_000_000;

        private final QueuePairContext qp;
        private final Stamps stamps;
        private final SequenceChecker checker;
        private final int slots;

        /** Under auto every body is the same, so an old one must not pass for one yet to land. */
        private final boolean clearsBodies;

        private final IdleTime waiting = new IdleTime();
        private long graceNanos = FIRST_GRACE_NANOS;
        private int slot;

        Stamped(Worker worker, QueuePairContext qp, Slots ring, boolean timed) {
            this.qp = qp;
            stamps = worker.inboundStamps(qp, ring, timed);
            checker = new SequenceChecker(stamps, requireNonNull(qp.ledger), true);
            slots = ring.count();
            clearsBodies =
                    worker.run.validation() == Level.AUTO && !timed && stamps.bodyBytes() > 0;
        }

        @Override
        public boolean hasArrived() {
            VarHandle.acquireFence();
            return stamps.endsMatch(slot, checker.next());
        }

        @Override
        public boolean take() {
            waiting.reset();
            while (!stamps.matches(slot, checker.next())) {
                if (waiting.add(System.nanoTime()) > graceNanos) {
                    graceNanos = LATER_GRACE_NANOS;
                    break;
                }
                VarHandle.acquireFence();
            }
            checker.written(slot, true);
            if (clearsBodies) {
                stamps.zero(slot);
            }
            slot = slot + 1 == slots ? 0 : slot + 1;
            return true;
        }

        @Override
        public List<Tally> settle(long end) {
            qp.received = end;
            return List.of(checker.settle(end));
        }
    }

    /** Stock's write: the last byte of one buffer counts the messages of this size, from 1. */
    final class LastByte implements PingPongArrivals {
        private final QueuePairContext qp;
        private final MemorySegment outgoing;
        private final MemorySegment incoming;
        private final long firstOut;
        private byte expected = 1;

        LastByte(QueuePairContext qp, Slots outgoing, Slots incoming) {
            this.qp = qp;
            this.outgoing = lastByte(outgoing);
            this.incoming = lastByte(incoming);
            firstOut = qp.sent;
        }

        private static MemorySegment lastByte(Slots slots) {
            return slots.region().segment().asSlice(slots.start() + slots.bytes() - 1, 1);
        }

        @Override
        public boolean hasArrived() {
            VarHandle.acquireFence();
            return incoming.get(ValueLayout.JAVA_BYTE, 0) == expected;
        }

        @Override
        public boolean take() {
            expected++;
            return true;
        }

        @Override
        public void beforePost(long sequence) {
            outgoing.set(ValueLayout.JAVA_BYTE, 0, (byte) (sequence - firstOut + 1));
        }

        @Override
        public List<Tally> settle(long end) {
            qp.received = end;
            return List.of();
        }
    }
}
