package org.jperftest.measure;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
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
    private final Channel channel;
    private final SplittableRandom random = new SplittableRandom(1);
    private boolean nearIsRunning;
    private int absence;
    private long deadline;

    Rehearsal(
            Device device,
            LocalPort port,
            Plan plan,
            int messageBytes,
            @Nullable SingleWriterRecorder log,
            Channel channel) {
        this.channel = channel;
        Endpoint nearEnd = endpoint(device, port, plan, messageBytes);
        Endpoint farEnd = endpoint(device, port, plan.peer(), messageBytes);
        for (int i = 0; i < nearEnd.queuePairs(); i++) {
            Rail nearRail = nearEnd.addRail(device::createQueuePair);
            Rail farRail = farEnd.addRail(device::createQueuePair);
            port.connect(nearRail, plan, device, port.key(farRail, plan, device.info()));
            port.connect(farRail, plan, device, port.key(nearRail, plan, device.info()));
        }
        LongSupplier clock = Clock.SYSTEM;
        near = workload(nearEnd, farEnd, messageBytes, log, clock);
        far = workload(farEnd, nearEnd, messageBytes, log, clock);
        Duration quiet =
                plan.transport() == Transport.RC ? PATIENCE.dividedBy(2) : Duration.ofMillis(1);
        nearRun = new OwnRun(near, this, clock, PATIENCE, quiet);
        farRun = new OwnRun(far, this, clock, PATIENCE, quiet);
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
        nearIsRunning = true;
        var tallies = new ArrayList<>(nearRun.run(quota));
        nearIsRunning = false;
        if (far.sink != null) {
            tallies.addAll(farRun.catchUp(far.sink, near.sent()));
        }
        Tally sum = Tally.EMPTY;
        for (Tally tally : tallies) {
            sum = sum.plus(tally);
        }
        return sum;
    }

    @Override
    public void check() {
        channel.check();
        if (!nearIsRunning || absence-- > 0) {
            return;
        }
        if (far.sink != null || (far.driver != null && !far.driver.isFinished())) {
            far.step();
        }
        absence = 0;
        if (random.nextInt(LONGEST_ABSENCE) == 0) {
            absence = random.nextInt(LONGEST_ABSENCE);
            long now = System.nanoTime();
            far.idle(now);
            if (now - deadline > 0) {
                throw new Stall(PATIENCE);
            }
        }
    }

    @Override
    public boolean stopRequested() {
        return channel.stopRequested();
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
            check();
        }
        return sent;
    }
}
