package org.jperftest.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.Arrays;
import java.util.function.LongSupplier;
import org.jperftest.pool.ReceivePool;
import org.jperftest.verbs.CompletionQueue;
import org.jspecify.annotations.Nullable;

/** The receiving side of a send bandwidth test. */
final class SendReceiver implements Receiver {
    /** Few enough that with -b the same worker gets to post between two steps. */
    private static final int MESSAGES_PER_STEP = 32;

    private final PostedReceives receives;
    private final CompletionQueue completions;
    private final ReceiveDelay delay;
    private final LongSupplier clock;
    private final SendCredits.@Nullable Granter credits;
    private final int nearlyAll;
    private final int[] polledPerPool;

    /**
     * Times the arrivals. Stock sends no report, and on UC and UD the sender's times include lost
     * messages. Null otherwise.
     */
    private final @Nullable ThroughputMeter meter;

    /**
     * Stock does not pause between the margins and the measured time, so only a size's first run
     * starts its clock at a message.
     */
    private final boolean continuous;

    private int next;
    private int polled;
    private long taken;
    private long stalls;

    SendReceiver(Workload work, PostedReceives receives) {
        this.receives = receives;
        Worker worker = work.worker;
        delay = work.receiveDelay;
        clock = work.clock;
        completions = worker.receiveCompletions;
        int ring = work.depths.rxDepth();
        int spare = Math.min(requireNonNullElse(work.depths.spareSlots(), 0), ring / 4);
        nearlyAll = Math.max(1, ring - work.depths.recvPostList() - spare);
        polledPerPool = new int[receives.poolCount()];
        credits = worker.geometry.creditsSends() ? new SendCredits.Granter(work, receives) : null;
        continuous = !work.plan.peerTraits().tradesCounts();
        meter =
                !continuous && worker.plan.transport().isReliable()
                        ? null
                        : new ThroughputMeter(
                                (long) receives.poolCount() * work.depths.rxDepth(), 0);
    }

    @Override
    public void begin(RunLimit limit) {
        stalls = 0;
        if (meter != null) {
            meter.reset(limit);
            if (continuous && taken > 0) {
                meter.start(clock.getAsLong());
            }
        }
    }

    @Override
    public int step() {
        if (credits != null) {
            credits.grant();
        }
        if (next == polled && !poll()) {
            return 0;
        }
        int count = Math.min(polled - next, delay.isOn() ? 1 : MESSAGES_PER_STEP);
        for (int entry = next, end = next + count; entry < end; entry++) {
            if (delay.isOn()) {
                delay.spend();
            }
            receives.take(entry);
        }
        next += count;
        taken += count;
        if (meter != null) {
            meter.add(count, clock.getAsLong());
        }
        return count;
    }

    private boolean poll() {
        if (meter != null && (continuous ? taken : meter.count()) == 0) {
            // The clock starts anew before each poll, until one finds the first message.
            meter.start(clock.getAsLong());
        }
        next = 0;
        polled = completions.poll();
        if (polled >= nearlyAll) {
            countDryRings();
        }
        if (polled > 0) {
            return true;
        }
        receives.flush();
        if (meter != null && meter.isWindowDue()) {
            meter.closeWindow(meter.end()); // The poll after that moment was empty.
        }
        return false;
    }

    /**
     * A ring ran dry if one poll finds all of it filled, except for the batch that just went back
     * and the spare slots.
     */
    private void countDryRings() {
        if (polledPerPool.length == 1) {
            stalls++;
            return;
        }
        Arrays.fill(polledPerPool, 0);
        for (int entry = 0; entry < polled; entry++) {
            stalls += ++polledPerPool[ReceivePool.tag(completions.id(entry))] == nearlyAll ? 1 : 0;
        }
    }

    @Override
    public boolean hasReached(long[] sent) {
        return receives.hasReached(sent);
    }

    @Override
    public void endRun(long[] sent) {
        receives.endRun(sent);
    }

    @Override
    public long taken() {
        return taken;
    }

    long stalls() {
        return stalls;
    }

    @Nullable ThroughputMeter meter() {
        return meter;
    }
}
