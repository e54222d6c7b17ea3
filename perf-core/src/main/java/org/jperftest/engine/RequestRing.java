package org.jperftest.engine;

import static java.util.Objects.requireNonNullElse;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jperftest.pool.MessageCounters.Fault;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Slots.Part;
import org.jperftest.pool.Stamps;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair's local pool divided into slots of a message size, with a WR for each. Without
 * validation the WRs stay as they were laid out. With it, a subclass adds a stamp before each
 * request, or a check after it.
 */
class RequestRing {
    /**
     * A read test's stamp has the slot in these low bits and the size above, so that a stamp left
     * from another size fails.
     */
    private static final int SLOT_BITS = 20;

    final QueuePairContext qp;
    final Slots slots;

    /** Whether messages of this size are posted inline. */
    final boolean inline;

    private final int peerSlots;

    /** The peer's slot that the last WR named. They are taken in turn. */
    int peerSlot = -1;

    private RequestRing(Workload work, QueuePairContext qp) {
        Plan plan = work.plan;
        this.qp = qp;
        peerSlots = work.peerSlots;
        int spare = plan.kind().fetches() ? requireNonNullElse(work.depths.spareSlots(), 0) : 0;
        spare += requireNonNullElse(work.depths.batchSlots(), 0);
        slots = work.worker.slots(qp.local, work.messageBytes, work.depths.txDepth() + spare);
        // Stock's write-lat polls for a byte that must start as zero.
        if (!plan.kind().fetches() && (plan.validates() || plan.kind() != TestKind.WRITE_LAT)) {
            work.worker.outbound.fill(slots);
            slots.publishAll(Part.WHOLE);
        }
        // A device may grant a larger inline size than -I asked for, which must not be used.
        inline =
                work.messageBytes
                        <= Math.min(
                                plan.queues().inlineBytes().value(), qp.queuePair.inlineBytes());
        SendRequests requests = qp.requests;
        for (int slot = 0; slot < slots.count(); slot++) {
            requests.opcode(slot, plan.opcode());
            requests.buffer(slot, slots.memory().region(), slots.offset(slot), slots.bytes());
            requests.id(slot, qp.requestId(0));
            requests.flags(slot, plan.kind().isLatency(), inline);
            long target =
                    qp.peer.address() + (plan.validates() ? 0 : slots.offset(slot) - slots.start());
            switch (plan.kind().operation()) {
                case WRITE, READ -> requests.remote(slot, target, qp.peer.remoteKey());
                case ATOMIC ->
                        requests.atomic(
                                slot,
                                target,
                                qp.peer.remoteKey(),
                                plan.opcode() == Opcode.FETCH_AND_ADD ? 1 : 0,
                                0);
                case SEND -> {
                    if (qp.destination != null) {
                        requests.destination(slot, qp.destination);
                    }
                }
            }
        }
    }

    static RequestRing of(Workload work, QueuePairContext qp) {
        if (!work.plan.validates()) {
            return new RequestRing(work, qp);
        }
        return switch (work.plan.operation()) {
            case SEND -> new Sends(work, qp);
            case WRITE -> new Writes(work, qp);
            case READ -> new Reads(work, qp);
            case ATOMIC -> new Atomics(work, qp);
        };
    }

    /** On the target of a read test: gives each slot of the exposed pool a stamp of its own. */
    static void stampForReads(Workload work, QueuePairContext qp) {
        Slots slots = work.exposedSlots(qp);
        work.worker.outbound.fill(slots);
        Stamps stamps = work.outboundStamps(qp, slots);
        for (int slot = 0; slot < slots.count(); slot++) {
            stamps.write(slot, readStamp(slots.bytes(), slot));
        }
        slots.publishAll(Part.WHOLE);
    }

    private static long readStamp(int messageBytes, int slot) {
        return ((long) messageBytes << SLOT_BITS) + slot;
    }

    /** Readies the WRs and buffers of so many slots in a row. Each message comes once, in order. */
    final void prepare(int from, int count, long firstSequence) {
        for (int i = 0; i < count; i++) {
            prepareOne(from + i, firstSequence + i);
        }
    }

    void prepareOne(int slot, long sequence) {}

    /** Checks what a completed request fetched. Returns whether that has passed so far. */
    boolean completed(int slot, long sequence) {
        return true;
    }

    /** Where completed requests wait for {@link #completed}; null if that can be called at once. */
    final @Nullable FetchBatch newBatch(Workload work, FetchBatch.Release release) {
        SequenceChecker reads = checker();
        return FetchBatch.of(
                work,
                slots,
                requireNonNullElse(work.depths.batchSlots(), 1),
                reads == null ? Part.HEAD : reads.stamps().stampedPart(),
                (slot, sequence, _) ->
                        completed(slot, sequence) ? sequence : SequenceChecker.FAILED,
                release);
    }

    /** What checks the bodies of reads; null for other operations. */
    @Nullable SequenceChecker checker() {
        return null;
    }

    /** Ends a run, whose next message would have had this number. */
    void endRun(long end) {
        qp.sent = end;
    }

    /** Where the message that was prepared last goes. */
    final long remoteAddress() {
        return qp.peer.address() + Math.max(peerSlot, 0) * slots.stride();
    }

    /** Has a WR name the peer's next slot. */
    final void setNextRemoteSlot(int slot) {
        peerSlot = peerSlot + 1 == peerSlots ? 0 : peerSlot + 1;
        qp.requests.remote(slot, remoteAddress(), qp.peer.remoteKey());
    }

    private static class Sends extends RequestRing {
        private final Stamps stamps;
        private final @Nullable StampBatches batches;

        Sends(Workload work, QueuePairContext qp) {
            super(work, qp);
            stamps = work.outboundStamps(qp, slots);
            batches =
                    work.plan.copiesSlots()
                            ? new StampBatches(slots, stamps, work.depths.txDepth(), qp.sent)
                            : null;
        }

        @Override
        void prepareOne(int slot, long sequence) {
            if (batches == null) {
                stamps.write(slot, sequence);
            } else {
                batches.await(sequence);
            }
        }
    }

    private static final class Writes extends Sends {
        Writes(Workload work, QueuePairContext qp) {
            super(work, qp);
        }

        @Override
        void prepareOne(int slot, long sequence) {
            super.prepareOne(slot, sequence);
            setNextRemoteSlot(slot);
        }
    }

    private static final class Reads extends RequestRing {
        private final SequenceChecker checker;

        /** For each local slot, the peer's slot that is read into it. */
        private final int[] sources;

        Reads(Workload work, QueuePairContext qp) {
            super(work, qp);
            checker = work.newChecker(qp, slots);
            sources = new int[slots.count()];
        }

        @Override
        void prepareOne(int slot, long sequence) {
            setNextRemoteSlot(slot);
            sources[slot] = peerSlot;
        }

        @Override
        boolean completed(int slot, long sequence) {

            return checker.fetched(slot, readStamp(slots.bytes(), sources[slot]))
                    != SequenceChecker.FAILED;
        }

        @Override
        SequenceChecker checker() {
            return checker;
        }

        @Override
        void endRun(long end) {
            super.endRun(end);
            checker.endRun(end);
        }
    }

    /**
     * The atomics take the cache lines of the peer's page in turn, as stock's do. Each raises its
     * line's word by one, so it must fetch the number of rounds before it.
     */
    private static final class Atomics extends RequestRing {
        private static final long UNWRITTEN = -1;
        private final MemorySegment memory;
        private final boolean swaps;
        private final int lineBits;

        Atomics(Workload work, QueuePairContext qp) {
            super(work, qp);
            memory = slots.memory().view();
            swaps = work.plan.opcode() == Opcode.COMPARE_AND_SWAP;
            int lines =
                    work.plan.kind().isLatency()
                            ? 1
                            : work.worker.geometry.pageBytes() / Slots.CACHE_LINE;
            lineBits = Integer.numberOfTrailingZeros(Integer.highestOneBit(lines));
            qp.counters.setSize(Long.BYTES, Long.BYTES);
            for (int slot = 0; slot < slots.count(); slot++) {
                wipe(slot);
            }
            slots.publishAll(Part.HEAD);
        }

        @Override
        void prepareOne(int slot, long sequence) {
            long nth = sequence - Endpoint.FIRST_SEQUENCE;
            long before = nth >>> lineBits;
            long word = qp.peer.address() + (nth - (before << lineBits)) * Slots.CACHE_LINE;

            qp.requests.atomic(slot, word, qp.peer.remoteKey(), swaps ? before : 1, before + 1);
        }

        @Override
        boolean completed(int slot, long sequence) {
            long before = (sequence - Endpoint.FIRST_SEQUENCE) >>> lineBits;

            qp.counters.arrived();
            boolean sound = holds(slot, before);
            if (!sound && slots.fetchAgain(slot) && holds(slot, before)) {
                qp.counters.cameLate();
                sound = true;
            } else if (!sound) {
                qp.counters.note(
                        holds(slot, UNWRITTEN) ? Fault.UNWRITTEN : Fault.CORRUPT, sequence, 1);
            }
            wipe(slot);
            return sound;
        }

        /** Some adapters return the value in network order. */
        private boolean holds(int slot, long value) {
            long fetched = memory.get(ValueLayout.JAVA_LONG, slots.offset(slot));
            return fetched == value || fetched == Long.reverseBytes(value);
        }

        private void wipe(int slot) {
            memory.set(ValueLayout.JAVA_LONG, slots.offset(slot), UNWRITTEN);
        }

        @Override
        void endRun(long end) {
            super.endRun(end);
            qp.counters.endRun(end);
        }
    }
}
