package org.jperftest.engine;

import java.util.stream.IntStream;
import org.jperftest.pool.MessageCounters.Fault;
import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/**
 * The target of a validated write test. Immediate data tells it how many slots have been written;
 * it checks each, then returns credit for it.
 */
final class WriteTarget implements Receiver, CreditChannel.Target {
    private final Worker worker;
    private final CreditChannel credits;
    private final Ring[] rings;
    private final int slots;
    private final boolean reapsCredits;
    private final ReceiveDelay delay;

    /** On UC, the SGEs of a message, which can be lost one by one. Otherwise 1. */
    private final int parts;

    private final Workload work;
    private int ringsOwing;
    private long taken;

    /** One queue pair's slots, which the writer fills in turn. */
    private final class Ring {
        final QueuePairContext qp;

        final SequenceChecker checker;
        final PendingBodies.@Nullable Source pending;
        final @Nullable FetchBatch batch;
        int slot;
        long credited;
        boolean owes;

        Ring(QueuePairContext qp) {
            this.qp = qp;
            Slots memory = work.exposedSlots(qp);
            checker = work.newChecker(qp, memory);
            credited = checker.next();
            pending =
                    work.bodies == null ? null : work.bodies.forQueuePair(checker, _ -> owe(this));
            batch =
                    FetchBatch.of(
                            work,
                            memory,
                            work.targetBatch(),
                            Slots.Part.HEAD,
                            (at, _, completed) -> checker.written(at, completed != 0),
                            (at, _, _, sequence) -> release(at, sequence));
            if (parts > 1) {
                IntStream.range(0, slots).forEach(checker.stamps()::zero);
            }
        }

        private void release(int at, long sequence) {
            if (pending == null) {
                owe(this);
            } else {
                pending.add(at, sequence, 0);
            }
        }

        /** The first sequence number that no announcement has named. */
        long unannounced() {
            return checker.next() + (batch == null ? 0 : batch.waiting());
        }

        /** The sequence number before which every slot may be written again. */
        long freed() {
            return checker.next() - (pending == null ? 0 : pending.held());
        }
    }

    WriteTarget(Workload work) {
        this.work = work;
        worker = work.worker;
        delay = work.receiveDelay;
        parts = work.plan.transport().isReliable() ? 1 : work.plan.queues().sges();
        credits = worker.credits();
        slots = work.depths.rxDepth();
        reapsCredits = !work.plan.posts();
        rings = worker.qps.stream().map(Ring::new).toArray(Ring[]::new);
    }

    @Override
    public void begin(RunLimit limit) {}

    @Override
    public int step() {
        int checked = credits.dispatch(this);
        if (reapsCredits) {
            worker.reapControls();
        }
        if (checked == 0 && ringsOwing > 0) {
            for (Ring ring : rings) {
                returnCredit(ring);
            }
        }
        return checked;
    }

    @Override
    public int announced(int qp, int immediate) {
        Ring ring = rings[qp];
        int count = CreditChannel.ahead(immediate, ring.unannounced());
        boolean reminder = CreditChannel.isReminder(immediate);
        if (count > slots) {
            throw Failure.garbled("an announcement of " + count + " writes to a ring of " + slots);
        }
        if (count > 0) {
            check(ring, count, !reminder);
        } else if (!reminder) {
            ring.qp.counters.arrived();
            ring.qp.counters.note(Fault.DUPLICATED, ring.unannounced() + count - 1, 1);
        }
        // A slot that waits for its batch or its body earns its credit when it is released.
        if ((ring.pending == null && ring.batch == null) || count <= 0) {
            owe(ring);
        }
        if (ring.freed() - ring.credited >= slots / 4) {
            returnCredit(ring);
        }
        return Math.max(count, 0);
    }

    private void owe(Ring ring) {
        ringsOwing += ring.owes ? 0 : 1;
        ring.owes = true;
    }

    /**
     * Always in two parts, the second mostly empty. A warm-up may never cross the ring's end within
     * one announcement, and the JIT drops a branch that it has not seen.
     */
    private void check(Ring ring, int count, boolean lastCompleted) {
        int beforeEnd = Math.min(count, slots - ring.slot);
        checkInRow(ring, beforeEnd, count - beforeEnd, lastCompleted);
        checkInRow(ring, count - beforeEnd, 0, lastCompleted);
    }

    /** Checks so many slots in a row, which {@code later} more of the same announcement follow. */
    private void checkInRow(Ring ring, int count, int later, boolean lastCompleted) {
        int slot = ring.slot;
        for (int left = count; left > 0; left--) {
            if (delay.isOn()) {
                delay.spend();
            }
            boolean completed = lastCompleted && left + later == 1;
            if (ring.batch != null) {
                ring.batch.add(slot, 0, completed ? 1 : 0);
            } else if (parts > 1) {
                ring.checker.writtenInParts(slot, completed, parts);
            } else {
                long sequence = ring.checker.written(slot, completed);
                if (ring.pending != null) {
                    ring.pending.add(slot, sequence, 0);
                }
            }
            slot = slot + 1 == slots ? 0 : slot + 1;
        }

        ring.slot = slot;
        taken += count;
    }

    private void returnCredit(Ring ring) {
        long freed = ring.freed();
        if (ring.owes && ring.qp.creditQp.sendCredit((int) freed)) {
            ring.credited = freed;
            ring.owes = false;
            ringsOwing--;
        }
    }

    @Override
    public boolean hasReached(long[] sent) {
        for (int i = 0; i < rings.length; i++) {
            if (rings[i].unannounced() < sent[i]) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void endRun(long[] sent) {
        for (int i = 0; i < rings.length; i++) {
            Ring ring = rings[i];
            // No announcement has come for the last writes, but their data may be in the ring.
            check(ring, Math.clamp(sent[i] - ring.unannounced(), 0, slots), false);
            work.compareRest();
            ring.checker.endRun(sent[i]);
        }
    }

    @Override
    public long taken() {
        return taken;
    }
}
