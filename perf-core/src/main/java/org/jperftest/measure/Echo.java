package org.jperftest.measure;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.jperftest.pool.Ledger;
import org.jperftest.pool.Level;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.CompletionQueue;

/** How an end of a ping-pong learns of the peer's message, and takes it. */
interface Echo {
    boolean hasArrived();

    /** Checks the message that has arrived, and frees its buffer. */
    void take();

    /** The last touch to an outgoing message. */
    default void beforePost(long sequence) {}

    /** The tally of the messages before {@code end}, if they are counted. */
    List<Tally> settle(long end);

    /** A send is known from its completion. */
    record Received(CompletionQueue completions, Inbox inbox) implements Echo {
        @Override
        public boolean hasArrived() {
            return completions.poll() > 0;
        }

        @Override
        public void take() {
            inbox.take(0);
        }

        @Override
        public List<Tally> settle(long end) {
            return inbox.settle(new long[] {end});
        }
    }

    /** A validated write is known from its stamps, in a ring of slots. */
    final class Stamped implements Echo {
        /** A write's bytes land in any order, so its middle may trail its ends. */
        private static final long GRACE_NANOS = 20_000_000;

        private final Rail rail;
        private final Stamps stamps;
        private final SequenceChecker checker;
        private final int slots;
        private int slot;

        Stamped(Rail rail, Slots ring, Level level) {
            this.rail = rail;
            stamps = new Stamps(ring, level, rail.inboundSalt);
            checker = new SequenceChecker(stamps, new Ledger(rail.received), true);
            slots = ring.count();
            stamps.wipeEach();
        }

        @Override
        public boolean hasArrived() {
            VarHandle.acquireFence();
            return stamps.endsMatch(slot, checker.next());
        }

        @Override
        public void take() {
            if (!stamps.matches(slot, checker.next())) {
                long start = System.nanoTime();
                while (!stamps.matches(slot, checker.next())
                        && System.nanoTime() - start < GRACE_NANOS) {
                    VarHandle.acquireFence();
                }
            }
            checker.written(slot, true);
            slot = slot + 1 == slots ? 0 : slot + 1;
        }

        @Override
        public List<Tally> settle(long end) {
            rail.received = end;
            return List.of(checker.settle(end));
        }
    }

    /** Stock's write: the last byte of one buffer counts the messages of this size, from 1. */
    final class LastByte implements Echo {
        private final Rail rail;
        private final MemorySegment outgoing;
        private final MemorySegment incoming;
        private final long firstOut;
        private byte expected = 1;

        LastByte(Rail rail, Slots outgoing, Slots incoming) {
            this.rail = rail;
            this.outgoing = lastByte(outgoing);
            this.incoming = lastByte(incoming);
            firstOut = rail.sent;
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
        public void take() {
            expected++;
        }

        @Override
        public void beforePost(long sequence) {
            outgoing.set(ValueLayout.JAVA_BYTE, 0, (byte) (sequence - firstOut + 1));
        }

        @Override
        public List<Tally> settle(long end) {
            rail.received = end;
            return List.of();
        }
    }
}
