package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.channel.Channel;
import org.jperftest.channel.Preamble;
import org.jperftest.pool.MessageCounters;
import org.jperftest.result.Tally;
import org.jperftest.spec.PathOptions;
import org.jperftest.spec.Plan;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Both ends of a test on one thread, over private queue pairs of one device. */
final class WarmupPair implements Resource {
    /**
     * Enough turns for the other end's queue to fill, its credit to run out and its loop to idle.
     */
    private static final int LONGEST_ABSENCE = 100;

    private final Plan plan;
    private final Channel channel;

    private final List<Workload> ends;
    private final CloseStack resources;
    private final SplittableRandom random = new SplittableRandom(1);
    private final int burst;

    WarmupPair(
            Device device,
            LocalPath port,
            WarmupPlan test,
            @Nullable SingleWriterRecorder log,
            Channel channel) {
        this.channel = channel;

        plan = test.plan();
        int size = test.messageBytes();
        PathOptions path = PathOptions.of(plan, device.info());
        try (var owned = new CloseStack()) {
            Endpoint near = owned.push(endpoint(device, port, plan, size));
            Endpoint far = owned.push(endpoint(device, port, plan.peer(), size));
            InetAddress address = port.address();
            if (device.info().iwarp() && address != null) {
                CmLoopback.connect(near, far, address, path.reads(), owned);
            }
            while (near.qps().size() < near.queuePairs()) {
                QueuePairContext nearQp = near.addQueuePair();
                QueuePairContext farQp = far.addQueuePair();
                port.connect(near, nearQp, path, port.key(farQp, path));
                port.connect(far, farQp, path, port.key(nearQp, path));
            }
            Geometry posting = (plan.posts() ? near : far).geometry();
            burst =
                    plan.kind().isLatency()
                            ? 1
                            : SendWindow.longestBurst(
                                    size, posting.depths(size, posting.rxDepth()));
            ends =
                    List.of(
                            owned.push(workload(near, far, size, log)),
                            owned.push(workload(far, near, size, log)));
            resources = owned.transfer();
        }
    }

    private static Endpoint endpoint(Device device, LocalPath port, Plan plan, int messageBytes) {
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

    private Workload workload(
            Endpoint end, Endpoint other, int messageBytes, @Nullable SingleWriterRecorder log) {
        SizeLayout layout =
                SizeLayout.of(
                        end.geometry(), messageBytes, other.geometry().exposedSlots(messageBytes));
        return new Workload(end.workers().getFirst(), layout, log, Clock.SYSTEM);
    }

    /** One whole short run. Returns what the two ends checked. */
    Tally run(RunLimit quota) {
        var workers = new Workers(ends.size(), channel);
        List<PeerWorker> peers = PeerWorker.pair();
        Loop[] running = new Loop[ends.size()];
        for (int i = 0; i < running.length; i++) {
            running[i] =
                    LockstepStages.on(
                            new Loop(
                                    ends.get(i),
                                    workers,
                                    Waits.ofWarmup(plan.transport()),
                                    Clock.SYSTEM),
                            peers.get(i),
                            quota);
        }
        while (running.length > 0) {
            Loop[] alone = {running[random.nextInt(running.length)]};
            Poller.poll(alone, random.nextInt(LONGEST_ABSENCE));
            running = Poller.poll(running, random.nextInt(LONGEST_ABSENCE));
        }
        try {
            workers.throwFailure();
        } catch (Stall stall) {
            Tally seen = seenBeforeStall();
            if (seen.violates(plan.transport())) {
                return seen;
            }
            throw stall;
        }
        return ends.getFirst().checkedInAll().plus(ends.getLast().checkedInAll());
    }

    private Tally seenBeforeStall() {
        var tallies = new ArrayList<Tally>();
        for (int i = 0; i < ends.size(); i++) {
            tallies.addAll(ends.get(i).lostInPingPong(ends.get(1 - i).completedSends()));
            tallies.add(MessageCounters.soFar(ends.get(i).ledgers()));
        }
        return Tally.sum(tallies);
    }

    /** The most messages that one step posts on a queue pair. */
    int burst() {
        return burst;
    }

    /** How many messages the last run had. */
    long lastMessages() {
        Sender near = ends.getFirst().sender;
        return requireNonNull(near != null ? near : ends.getLast().sender).meter().count();
    }

    @Override
    public void close() {
        resources.close();
    }
}
