package org.jperftest.session;

import java.util.Arrays;
import org.jperftest.channel.Longs;
import org.jperftest.channel.SideChannel;
import org.jperftest.engine.Geometry;
import org.jperftest.engine.IdleTime;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.spec.Plan;

/** Gets two jperftest ends from one message size to the next. */
record SizeChange(ConnectedEnd end, SideChannel channel) {
    private static final int MOST_SLOTS = 16384;
    private static final int MOST_FLUSHES = 10;

    /**
     * A size that both ends are ready for.
     *
     * @param lapMessages how many messages it takes to touch every slot of both ends
     */
    record Prepared(SizeRun trial, long lapMessages) {}

    /** Trades the depths that the pools allow at this size, and lays them out for it. */
    Prepared prepare(int size) {
        Plan plan = end.plan();
        Geometry geometry = end.endpoint().geometry();
        int slots = geometry.exposedSlots(size);
        int depth = geometry.depths(size, MOST_SLOTS).txDepth();
        long[] peer = Longs.decode(channel.exchange(Longs.encode(slots, depth)), 2, 1, MOST_SLOTS);
        long lapMessages =
                Math.max(
                        plan.posts() ? Math.max(depth, peer[0]) : 0,
                        plan.isTarget() ? Math.max(slots, peer[1]) : 0);
        return new Prepared(end.prepare(size, (int) peer[0]), lapMessages);
    }

    /**
     * A posted receive cannot be taken back, so the peer fills those of the old size with empty
     * messages. On UC and UD these can be lost too, so it may take several rounds.
     */
    void useUpReceives(SizeRun old) {
        for (int round = 0; round < MOST_FLUSHES; round++) {
            long[] mine = old.retireReceives();
            long[] theirs =
                    Longs.decode(
                            channel.exchange(Longs.encode(mine)),
                            mine.length,
                            0,
                            end.plan().posts() ? MOST_SLOTS : 0);
            if (Arrays.stream(mine).sum() + Arrays.stream(theirs).sum() == 0) {
                return;
            }
            old.sendEmpty(theirs, channel);
            channel.exchange(new byte[0]);
            awaitEmptyMessages(old);
        }
        throw Failure.of(
                Problem.Kind.STALL,
                "The receives of the last size could not be used up: the path loses nearly"
                        + " everything.",
                "check the link, or run one size at a time with -s.");
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yields to a device or peer that shares this core.
    private void awaitEmptyMessages(SizeRun old) {
        long quietNanos = SizeRun.quietPeriod(end.plan().transport()).toNanos();
        var idle = new IdleTime();
        for (long left = Long.MAX_VALUE;
                left > 0 && idle.add(System.nanoTime()) < quietNanos;
                Thread.yield()) {
            long before = left;
            left = Arrays.stream(old.retireReceives()).sum();
            if (left < before) {
                idle.reset();
            }
        }
    }
}
