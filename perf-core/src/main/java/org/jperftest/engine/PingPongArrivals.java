package org.jperftest.engine;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jperftest.pool.MessageCounters.Fault;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Level;
import org.jperftest.verbs.CompletionQueue;
import org.jspecify.annotations.Nullable;

/** How an end of a ping-pong learns of the peer's message, and takes it. */
interface PingPongArrivals {
    static PingPongArrivals of(Workload work, RequestRing outgoing) {
        if (work.receives != null) {
            return new Received(work.worker.receiveCompletions, work.receives);
        }
        Slots incoming = work.exposedSlots(outgoing.qp);
        if (work.plan.announcesEachWrite()) {
            return new Announced(work, outgoing.qp, incoming);
        }
        return work.plan.validates()
                ? new Stamped(work, outgoing.qp, incoming)
                : new LastByte(outgoing.slots, incoming, outgoing.qp.sent);
    }

    boolean hasArrived();

    /** Checks the message that has arrived, and frees its buffer. Returns false for a duplicate. */
    boolean take();

    /** Changes the outgoing message, if need be, just before it is posted. */
    default void beforePost(int slot, long sequence) {}

    /** Makes the counts of the messages before {@code end} final, if they are counted. */
    default void endRun(long end) {}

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
        public void endRun(long end) {
            receives.endRun(new long[] {end});
        }
    }

    /** A validated write with immediate data is known from the receive that it takes. */
    final class Announced implements PingPongArrivals, CreditChannel.Target {
        private final QueuePairContext qp;
        private final CreditChannel announcements;
        private final SequenceChecker checker;
        private final @Nullable FetchBatch batch;
        private final int slots;
        private int immediate;
        private int slot;

        Announced(Workload work, QueuePairContext qp, Slots incoming) {
            this.qp = qp;
            announcements = work.worker.credits();
            checker = work.newChecker(qp, incoming);
            batch =
                    FetchBatch.of(
                            work,
                            incoming,
                            1,
                            Slots.Part.HEAD,
                            (at, _, _) -> checker.written(at, true),
                            (_, _, _, _) -> {});
            slots = incoming.count();
        }

        @Override
        public boolean hasArrived() {
            return announcements.dispatch(this) > 0;
        }

        @Override
        public int announced(int queuePair, int count) {
            immediate = count;
            return 1;
        }

        @Override
        public boolean take() {
            if (CreditChannel.ahead(immediate, checker.next()) <= 0) {
                qp.counters.arrived();
                qp.counters.note(Fault.DUPLICATED, checker.next() - 1, 1);
                return false;
            }
            if (batch == null) {
                checker.written(slot, true);
            } else {
                batch.add(slot, 0, 0);
            }
            slot = slot + 1 == slots ? 0 : slot + 1;
            return true;
        }

        @Override
        public void beforePost(int request, long sequence) {
            qp.requests.immediate(request, CreditChannel.announcement(sequence + 1));
        }

        @Override
        public void endRun(long end) {
            checker.endRun(end);
        }
    }

    /** Any other validated write is known from its stamps, in a ring of slots. */
    final class Stamped implements PingPongArrivals {
        /**
         * A write's bytes land in any order, so its middle may trail its ends: by long, if a
         * software device's thread loses its core between them.
         */
        private static final long FIRST_GRACE_NANOS = 500_000_000;

        /** Once one message has proved damaged, the verdict no longer depends on the wait. */
        private static final long LATER_GRACE_NANOS = 20_000_000;

        private final Slots slots;
        private final Stamps stamps;
        private final SequenceChecker checker;

        /** Under auto every body is the same, so an old one must not pass for one yet to land. */
        private final boolean clearsBodies;

        private final IdleTime waiting = new IdleTime();
        private long graceNanos = FIRST_GRACE_NANOS;
        private int slot;

        Stamped(Workload work, QueuePairContext qp, Slots slots) {
            this.slots = slots;
            checker = work.newChecker(qp, slots);
            stamps = checker.stamps();
            clearsBodies =
                    work.plan.validation() == Level.AUTO
                            && !work.checksWhileTimed()
                            && slots.bytes() > 2 * Long.BYTES;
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

            slot = slot + 1 == slots.count() ? 0 : slot + 1;
            return true;
        }

        @Override
        public void endRun(long end) {
            checker.endRun(end);
        }
    }

    /** Stock's write: the last byte of one buffer counts the messages of this size, from 1. */
    final class LastByte implements PingPongArrivals {

        private final MemorySegment lastOut;
        private final MemorySegment lastIn;
        private final long firstOut;
        private byte expected = 1;

        LastByte(Slots outgoing, Slots incoming, long firstOut) {

            this.firstOut = firstOut;
            lastOut = lastByte(outgoing);
            lastIn = lastByte(incoming);
        }

        private static MemorySegment lastByte(Slots slots) {
            return slots.memory().view().asSlice(slots.start() + slots.bytes() - 1, 1);
        }

        @Override
        public boolean hasArrived() {

            VarHandle.acquireFence();
            return lastIn.get(ValueLayout.JAVA_BYTE, 0) == expected;
        }

        @Override
        public boolean take() {
            expected++;
            return true;
        }

        @Override
        public void beforePost(int slot, long sequence) {
            lastOut.set(ValueLayout.JAVA_BYTE, 0, (byte) (sequence - firstOut + 1));
        }
    }
}
