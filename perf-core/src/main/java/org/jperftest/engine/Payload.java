package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jperftest.pool.MessageCounters;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Tally;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;
import org.jspecify.annotations.Nullable;

/** What validation adds to each request of one queue pair: a stamp before it, or a check after. */
abstract class Payload {
    /**
     * A read test's stamp has the slot in these low bits and the size above, so that a stamp left
     * from another size fails.
     */
    private static final int SLOT_BITS = 20;

    final QueuePairContext qp;

    private Payload(QueuePairContext qp) {
        this.qp = qp;
    }

    /** Null without validation, when requests stay as they were laid out. */
    static @Nullable Payload of(Worker worker, QueuePairContext qp, Slots slots, int peerSlots) {
        Plan plan = worker.plan;
        if (!plan.validates()) {
            return null;
        }

        var ring =
                new RemoteRing(qp.peer.address(), qp.peer.remoteKey(), slots.stride(), peerSlots);
        return switch (plan.operation()) {
            case SEND -> new Sent(qp, worker.outboundStamps(qp, slots));
            case WRITE -> new Written(qp, worker.outboundStamps(qp, slots), ring);
            case READ ->
                    new Read(
                            qp,
                            worker.inboundStamps(
                                    qp, slots, worker.geometry.defersBodies(slots.bytes())),
                            ring,
                            slots);
            case ATOMIC ->
                    new Atomic(
                            qp,
                            slots,
                            plan.opcode() == Opcode.COMPARE_AND_SWAP,
                            plan.kind().isLatency()
                                    ? 1
                                    : worker.geometry.pageBytes() / Slots.CACHE_LINE);
        };
    }

    /** The number stamped on one slot of a read test's target. */
    static long readStamp(int messageBytes, int slot) {
        return ((long) messageBytes << SLOT_BITS) + slot;
    }

    /** Readies the request and buffer in a slot. Called once per message, in order. */
    abstract void prepare(int slot, long sequence);

    /** Checks what a completed request fetched. Returns whether that has passed so far. */
    boolean completed(int slot, long sequence) {
        return true;
    }

    /** What checks the bodies of reads; null for other operations. */
    @Nullable SequenceChecker checker() {
        return null;
    }

    /** The tally of what was fetched, or null if the peer does the checking. */
    @Nullable Tally settle(long end) {
        return null;
    }

    /** Where the message that was prepared last goes. */
    long remoteAddress() {
        return qp.peer.address();
    }

    /** The peer's slots, taken in turn. */
    private static final class RemoteRing {
        final long base;
        final int key;
        final long stride;
        final int count;
        int slot = -1;

        RemoteRing(long base, int key, long stride, int count) {
            this.base = base;
            this.key = key;
            this.stride = stride;
            this.count = count;
        }

        void aimNext(SendRequests requests, int request) {
            slot = slot + 1 == count ? 0 : slot + 1;
            requests.remote(request, address(), key);
        }

        long address() {
            return base + slot * stride;
        }
    }

    private static final class Sent extends Payload {
        private final Stamps stamps;

        Sent(QueuePairContext qp, Stamps stamps) {
            super(qp);
            this.stamps = stamps;
        }

        @Override
        void prepare(int slot, long sequence) {
            stamps.write(slot, sequence);
        }
    }

    private static final class Written extends Payload {
        private final Stamps stamps;
        private final RemoteRing ring;

        Written(QueuePairContext qp, Stamps stamps, RemoteRing ring) {
            super(qp);
            this.stamps = stamps;
            this.ring = ring;
        }

        @Override
        void prepare(int slot, long sequence) {
            stamps.write(slot, sequence);
            ring.aimNext(qp.requests, slot);
        }

        @Override
        long remoteAddress() {
            return ring.address();
        }
    }

    private static final class Read extends Payload {
        private final SequenceChecker checker;
        private final RemoteRing ring;
        private final int messageBytes;
        private final int[] sources;

        Read(QueuePairContext qp, Stamps stamps, RemoteRing ring, Slots slots) {
            super(qp);
            this.checker = new SequenceChecker(stamps, requireNonNull(qp.ledger), true);
            this.ring = ring;
            this.messageBytes = slots.bytes();
            this.sources = new int[slots.count()];
        }

        @Override
        void prepare(int slot, long sequence) {
            ring.aimNext(qp.requests, slot);
            sources[slot] = ring.slot;
        }

        @Override
        boolean completed(int slot, long sequence) {
            return checker.fetched(slot, readStamp(messageBytes, sources[slot]))
                    != SequenceChecker.FAILED;
        }

        @Override
        SequenceChecker checker() {
            return checker;
        }

        @Override
        Tally settle(long end) {
            return checker.settle(end);
        }
    }

    /**
     * The atomics take the cache lines of the peer's page in turn, as stock's do. Each raises its
     * line's word by one, so it must fetch the number of rounds before it.
     */
    private static final class Atomic extends Payload {
        private static final long UNWRITTEN = -1;

        private final Slots slots;
        private final MemorySegment memory;
        private final boolean swaps;
        private final int lineBits;
        private final MessageCounters ledger;

        Atomic(QueuePairContext qp, Slots slots, boolean swaps, int lines) {
            super(qp);
            this.slots = slots;
            this.memory = slots.region().segment();
            this.swaps = swaps;
            this.lineBits = Integer.numberOfTrailingZeros(Integer.highestOneBit(lines));
            this.ledger = qp.newLedger(qp.sent, Long.BYTES, Long.BYTES);
        }

        @Override
        void prepare(int slot, long sequence) {
            long nth = sequence - QueuePairContext.FIRST_SEQUENCE;
            long before = nth >>> lineBits;
            long word = qp.peer.address() + (nth - (before << lineBits)) * Slots.CACHE_LINE;
            memory.set(ValueLayout.JAVA_LONG, slots.offset(slot), UNWRITTEN);
            qp.requests.atomic(slot, word, qp.peer.remoteKey(), swaps ? before : 1, before + 1);
        }

        @Override
        boolean completed(int slot, long sequence) {
            long before = (sequence - QueuePairContext.FIRST_SEQUENCE) >>> lineBits;
            long fetched = memory.get(ValueLayout.JAVA_LONG, slots.offset(slot));
            ledger.arrived(1);
            // Some adapters return the value in network order.
            if (fetched != before && fetched != Long.reverseBytes(before)) {
                ledger.note(
                        fetched == UNWRITTEN
                                ? MessageCounters.Fault.UNWRITTEN
                                : MessageCounters.Fault.CORRUPT,
                        sequence);
                return false;
            }
            return true;
        }

        @Override
        Tally settle(long end) {
            return ledger.settle(end);
        }
    }
}
