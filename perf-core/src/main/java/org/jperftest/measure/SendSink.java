package org.jperftest.measure;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.plan.Flags;
import org.jperftest.pool.ReceivePool;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** The receiving side of a send bandwidth test. */
final class SendSink implements Sink {
    /**
     * Small enough that a bidirectional lane keeps sending, and a slow receiver keeps listening.
     */
    private static final int MESSAGES_PER_STEP = 32;

    private final Inbox inbox;
    private final CompletionQueue completions;
    private final long delayNanos;
    private final LongSupplier clock;
    private final int nearlyAll;
    private final int[] polledPerPool;

    /** Times the arrivals: facing stock, and where the sender's times would count lost messages. */
    private final @Nullable Meter meter;

    /** Facing stock, the runs of one size are one stream, so only the first waits for a message. */
    private final boolean continuous;

    private int next;
    private int polled;
    private long taken;
    private long stalls;

    SendSink(Lane lane, Inbox inbox, Cut cut, LongSupplier clock) {
        this.inbox = inbox;
        delayNanos = lane.plan.get(Flags.RECEIVE_DELAY);
        this.clock = clock;
        completions = lane.receiveCompletions;
        nearlyAll = Math.max(1, cut.depths().rxDepth() - cut.depths().recvPostList());
        polledPerPool = new int[inbox.poolCount()];
        continuous = !lane.plan.ownPeer();
        meter =
                !continuous && lane.plan.transport() == Transport.RC
                        ? null
                        : new Meter((long) inbox.poolCount() * cut.depths().rxDepth());
    }

    @Override
    public void begin(Quota quota) {
        stalls = 0;
        if (meter != null) {
            meter.reset(quota);
            if (continuous && taken > 0) {
                meter.start(clock.getAsLong());
            }
        }
    }

    @Override
    public int step() {
        if (next == polled && !poll()) {
            return 0;
        }
        int count = Math.min(polled - next, delayNanos > 0 ? 1 : MESSAGES_PER_STEP);
        for (int entry = next, end = next + count; entry < end; entry++) {
            if (delayNanos > 0) {
                Spin.during(delayNanos);
            }
            inbox.take(entry);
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
            meter.start(clock.getAsLong()); // Again and again, until the first message is there.
        }
        next = 0;
        polled = completions.poll();
        if (polled >= nearlyAll) {
            countDryRings();
        }
        if (polled > 0) {
            return true;
        }
        inbox.flush();
        if (meter != null && meter.isWindowDue()) {
            meter.closeWindow();
        }
        return false;
    }

    /**
     * A ring ran dry if one poll finds all of it filled, except for the batch that just went back.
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
        return inbox.hasReached(sent);
    }

    @Override
    public List<Tally> settle(long[] sent) {
        return inbox.settle(sent);
    }

    @Override
    public long taken() {
        return taken;
    }

    long stalls() {
        return stalls;
    }

    @Nullable Meter meter() {
        return meter;
    }
}
