package org.jperftest.measure;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.connect.Channel;
import org.jperftest.connect.Preamble;
import org.jperftest.plan.Geometry;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Both ends of a test on one thread, over a private pair of queue pairs on one device. The near end
 * has this process's part and runs as it will in earnest; the far end is stepped in between.
 */
final class Rehearsal implements Partner {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    /** Long enough for the near end's queue to fill, its credit to run out and its loop to idle. */
    private static final int LONGEST_ABSENCE = 100;

    private final Workload near;
    private final Workload far;
    private final OwnRun nearRun;
    private final OwnRun farRun;
    private final Crew crew;
    private final SplittableRandom random = new SplittableRandom(1);

    private final int burst;
    private long deadline;

    Rehearsal(
            Device device,
            LocalPort port,
            Plan plan,
            int messageBytes,
            @Nullable SingleWriterRecorder log,
            Channel channel) {
        crew = new Crew(1, List.of(), channel);
        Endpoint nearEnd = endpoint(device, port, plan, messageBytes);
        Endpoint farEnd = endpoint(device, port, plan.peer(), messageBytes);
        for (int i = 0; i < nearEnd.queuePairs(); i++) {
            Rail nearRail = nearEnd.addRail(device::createQueuePair);
            Rail farRail = farEnd.addRail(device::createQueuePair);
            port.connect(nearRail, plan, device, port.key(farRail, plan, device.info()));
            port.connect(farRail, plan, device, port.key(nearRail, plan, device.info()));
        }
        Geometry posting = (plan.posts() ? nearEnd : farEnd).geometry();
        burst =
                plan.kind().isLatency()
                        ? 1
                        : posting.depths(messageBytes, posting.rxDepth()).txDepth();
        LongSupplier clock = Clock.SYSTEM;
        near = workload(nearEnd, farEnd, messageBytes, log, clock);
        far = workload(farEnd, nearEnd, messageBytes, log, clock);
        Duration quiet =
                plan.transport() == Transport.RC ? PATIENCE.dividedBy(2) : Duration.ofMillis(1);
        var nearLoop = new Loop(near, crew, clock);
        nearLoop.shareWith(this::stepFarEnd);
        nearRun = new OwnRun(near, nearLoop, this, PATIENCE, quiet);
        farRun = new OwnRun(far, new Loop(far, crew, clock), this, PATIENCE, quiet);
    }

    private static Endpoint endpoint(Device device, LocalPort port, Plan plan, int messageBytes) {
        return new Endpoint(
                device,
                port.port().number(),
                Geometry.fit(
                        plan,
                        device.info(),
                        messageBytes,
                        Preamble.PAGE_BYTES,
                        Geometry.Room.UNLIMITED),
                1);
    }

    private static Workload workload(
            Endpoint end,
            Endpoint other,
            int messageBytes,
            @Nullable SingleWriterRecorder log,
            LongSupplier clock) {
        Cut cut = Cut.of(end.geometry(), messageBytes, other.geometry().exposedSlots(messageBytes));
        return new Workload(end.lanes().getFirst(), cut, log, clock);
    }

    /** One whole short run. Returns what the two ends checked. */
    Tally run(Quota quota) {
        deadline = System.nanoTime() + 2 * PATIENCE.toNanos();
        far.begin(quota);

        var tallies = new ArrayList<Tally>();
        try {
            tallies.addAll(nearRun.run(quota));
        } catch (Stall stall) {
            if (hasLostTheBall()) {
                return new Tally(0, 1, 0, 0, 0, "a message or its answer was lost");
            }
            throw stall;
        }
        if (far.sink != null) {
            tallies.addAll(farRun.catchUp(far.sink, near.sent()));
        }
        Tally sum = Tally.EMPTY;
        for (Tally tally : tallies) {
            sum = sum.plus(tally);
        }
        return sum;
    }

    /** Whether a ping-pong on RC that did move is stuck for good, and was not merely held up. */
    private boolean hasLostTheBall() {
        Plan plan = near.lane.plan;
        if (!plan.kind().isPingPong() || plan.transport() != Transport.RC || near.moved() == 0) {
            return false;
        }
        long end = System.nanoTime() + PATIENCE.toNanos() / 4;
        while (near.step() + far.step() == 0) {
            if (System.nanoTime() - end > 0) {
                return true;
            }
        }
        return false;
    }

    /** The most messages that one step posts on a queue pair. */
    int burst() {
        return burst;
    }

    /** How many messages the last run had. */
    long lastMessages() {
        return requireNonNull(near.driver != null ? near.driver : far.driver).meter().count();
    }

    /** Returns how many of the near end's steps the far end will now sit out. */
    private long stepFarEnd() {
        if (far.sink != null || (far.driver != null && !far.driver.isFinished())) {
            far.step();
        }
        if (random.nextInt(LONGEST_ABSENCE) > 0) {
            return 0;
        }
        long now = System.nanoTime();
        far.idle(now);
        if (now - deadline > 0) {
            throw new Stall(PATIENCE);
        }
        return random.nextInt(LONGEST_ABSENCE);
    }

    @Override
    public void announceReady() {}

    @Override
    public void awaitReady() {}

    @Override
    public void reportSent(long[] sent) {}

    @Override
    public long @Nullable [] pollSent() {
        Driver driver = requireNonNull(far.driver);
        if (!driver.isFinished()) {
            return null;
        }
        driver.settle();
        return far.sent();
    }

    @Override
    public long[] awaitSent() {
        long[] sent;
        while ((sent = pollSent()) == null) {
            crew.check();
            stepFarEnd();
        }
        return sent;
    }
}
