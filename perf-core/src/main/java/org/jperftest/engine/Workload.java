package org.jperftest.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.pool.MessageCounters;
import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Depths;
import org.jperftest.result.Tally;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * What one worker does at one message size. Making it lays out the pools and posts the receives.
 */
final class Workload implements Resource {
    final Worker worker;
    final @Nullable Sender sender;
    final @Nullable Receiver receiver;
    final @Nullable PostedReceives receives;
    private final @Nullable PingPongLoop pingPong;
    final Samples samples;

    /** Null unless bodies wait to be compared on this end. */
    private final @Nullable PendingBodies bodies;

    /** How many messages can wait for an end that only receives a stream. Otherwise 0. */
    final int ringSlots;

    /**
     * Whether it only receives, times no arrival, and has more slots than the sender fills at once.
     */
    final boolean mayNap;

    final ReceiveDelay receiveDelay;
    final ThreadUsage usage = new ThreadUsage();
    private final List<SendWindow> windows = new ArrayList<>();
    private final CloseStack resources = new CloseStack();
    private long movedInEarlierRuns;
    private List<Tally> checked = List.of();
    private volatile Tally checkedInAll = Tally.EMPTY;

    Workload(
            Worker worker,
            SizeLayout layout,
            @Nullable SingleWriterRecorder log,
            LongSupplier clock) {
        this.worker = worker;
        Plan plan = worker.plan;
        ringSlots = plan.posts() || plan.kind().isLatency() ? 0 : layout.depths().rxDepth();
        mayNap =
                ringSlots > layout.depths().txDepth()
                        && plan.ownPeer()
                        && (plan.usesCredits() || plan.transport() == Transport.RC);
        samples = new Samples(worker.run.rawSamples(), log);
        if (worker.run.samplesIntervals()) {
            samples.keepIntervals();
        }
        receiveDelay = new ReceiveDelay(worker.run.receiveDelayNanos());
        Integer spare = layout.depths().spareSlots();
        bodies =
                spare != null && (plan.kind().fetches() ? plan.posts() : plan.isTarget())
                        ? new PendingBodies(
                                layout.messageBytes(),
                                spare,
                                worker.queues.sharedReceives() ? 1 : worker.qps.size())
                        : null;
        receives =
                plan.operation() == Operation.SEND && plan.isTarget()
                        ? new PostedReceives(worker, layout, bodies)
                        : null;
        pingPong = plan.kind().isPingPong() ? pingPong(layout, receives, clock) : null;
        if (pingPong != null) {
            boolean drives = plan.leads() || !plan.ownPeer();
            sender = drives ? pingPong : null;
            receiver = drives ? null : pingPong;
            return;
        }

        if (receives != null) {
            receiver = new SendReceiver(worker, receives, layout, receiveDelay, clock);
        } else {
            receiver =
                    plan.isTarget() && plan.usesCredits()
                            ? new WriteTarget(worker, layout, bodies, receiveDelay)
                            : null;
        }
        if (plan.isTarget() && plan.operation() == Operation.READ && plan.validates()) {
            stampForReads(layout);
        }
        if (!plan.posts()) {
            sender = null;
        } else if (plan.kind().isLatency()) {
            sender =
                    new FetchLatencyLoop(
                            worker,
                            RequestRing.layOut(worker, worker.qps.getFirst(), layout, true),
                            layout,
                            samples,
                            clock);
        } else {
            sender = bandwidthSender(layout, clock);
        }
    }

    private PingPongLoop pingPong(
            SizeLayout layout, @Nullable PostedReceives receives, LongSupplier clock) {
        QueuePairContext qp = worker.qps.getFirst();
        RequestRing ring = RequestRing.layOut(worker, qp, layout, true);
        Slots exposed = worker.slots(qp.exposed, layout.messageBytes(), layout.depths().rxDepth());
        PingPongArrivals arrivals;
        if (receives != null) {
            arrivals = new PingPongArrivals.Received(worker.receiveCompletions, receives);
        } else if (worker.plan.validates()) {
            arrivals =
                    new PingPongArrivals.Stamped(
                            worker, qp, exposed, PingPongLoop.checksWhileTimed(worker, layout));
        } else {
            arrivals = new PingPongArrivals.LastByte(qp, ring.slots(), exposed);
        }
        return new PingPongLoop(worker, ring, arrivals, layout, samples, clock);
    }

    private BandwidthSender bandwidthSender(SizeLayout layout, LongSupplier clock) {
        Plan plan = worker.plan;
        for (QueuePairContext qp : worker.qps) {
            RequestRing ring = RequestRing.layOut(worker, qp, layout, false);
            windows.add(
                    new SendWindow(worker, ring, poster(ring, layout.depths()), layout, bodies));
        }
        CreditChannel credits = plan.usesCredits() && !plan.isTarget() ? worker.credits() : null;
        return new BandwidthSender(worker, windows, layout, credits, samples, clock);
    }

    private Poster poster(RequestRing ring, Depths depths) {
        Integer interval = depths.announce();
        if (interval != null && worker.geometry.announcesBySend()) {
            var silent =
                    new Depths(
                            depths.txDepth(),
                            depths.rxDepth(),
                            depths.cqMod(),
                            depths.postList(),
                            depths.recvPostList(),
                            null,
                            depths.shrunk(),
                            depths.spareSlots());
            return new AnnouncingPoster(poster(ring, silent), ring.qp(), interval);
        }
        if (worker.queues.sges() > 1) {
            return resources.push(new SgePoster(worker, ring, depths));
        }
        Payload payload = ring.payload();
        return payload != null && depths.cqMod() == 1 && depths.postList() == 1
                ? new StackPoster(ring, payload, depths)
                : new RingPoster(ring, depths);
    }

    private void stampForReads(SizeLayout layout) {
        for (QueuePairContext qp : worker.qps) {
            Slots slots =
                    worker.slots(qp.exposed, layout.messageBytes(), layout.depths().rxDepth());
            worker.outbound.fill(slots);
            Stamps stamps = worker.outboundStamps(qp, slots);
            for (int slot = 0; slot < slots.count(); slot++) {
                stamps.write(slot, Payload.readStamp(layout.messageBytes(), slot));
            }
        }
    }

    /** Under the lock of {@link #moved}, which would otherwise count the last run twice. */
    synchronized void begin(RunLimit quota) {
        forgetChecked();
        if (bodies != null) {
            bodies.compareAll(quota.use() == RunLimit.Use.NONE);
        }
        if (sender != null) {
            movedInEarlierRuns += sender.meter().count();
            sender.begin(quota);
        }
        if (receiver != null) {
            receiver.begin(quota);
        }
    }

    /**
     * Does what can be done now, and compares bodies only if nothing else could. Returns 0 if there
     * was nothing to do.
     */
    int step() {
        int moved = (sender == null ? 0 : sender.step()) + (receiver == null ? 0 : receiver.step());
        return moved == 0 && bodies != null && bodies.compareSome() ? 1 : moved;
    }

    /** The meter of the arrivals, if the receiver times them. */
    @Nullable ThroughputMeter arrivals() {
        return receiver instanceof SendReceiver sends ? sends.meter() : null;
    }

    /** See {@link Sender#idle}. */
    boolean idle(long now) {
        ThroughputMeter arrivals = arrivals();
        if (arrivals != null) {
            arrivals.tick(now);
        }
        return sender != null && sender.idle(now);
    }

    /** Asks the peer again for credit that has not come. */
    void remindOfCredit() {
        windows.forEach(SendWindow::remind);
    }

    /** Keeps a finished run's tallies: one for each queue pair, or none. */
    void checked(List<Tally> tallies) {
        if (!tallies.isEmpty()) {
            checked = tallies;
            checkedInAll = Tally.sum(tallies);
        }
    }

    List<Tally> checked() {
        return checked;
    }

    Tally checkedInAll() {
        return checkedInAll;
    }

    void forgetChecked() {
        checked = List.of();
        checkedInAll = Tally.EMPTY;
    }

    /** The counts of the run under way: one for each queue pair, or none. */
    List<MessageCounters> ledgers() {
        return worker.qps.stream().map(qp -> qp.ledger).filter(Objects::nonNull).toList();
    }

    /**
     * In a ping-pong, the sequence number that this end's completed sends have reached. Otherwise
     * 0.
     */
    long completedSends() {
        return pingPong == null ? 0 : pingPong.completed();
    }

    /** After a run has broken off: a tally of the ping-pong message that was lost, or none. */
    List<Tally> lostInPingPong(long peerCompleted) {
        long lost = pingPong == null ? 0 : pingPong.missing(peerCompleted);
        return lost == 0
                ? List.of()
                : List.of(
                        new Tally(
                                0,
                                lost,
                                0,
                                0,
                                0,
                                "a message was lost after its send had completed"));
    }

    /** Ends the run as soon as it can end cleanly. */
    void stop() {
        if (sender != null) {
            sender.meter().expire();
        }
    }

    /** Each queue pair's next sequence number, as of the sender's last settling. */
    long[] sent() {
        long[] sent = new long[worker.qps.size()];
        for (QueuePairContext qp : worker.qps) {
            sent[qp.index] = qp.sent;
        }
        return sent;
    }

    /** The messages taken since this size began. */
    long taken() {
        return receiver == null ? 0 : receiver.taken();
    }

    /** The messages posted and taken since this size began. */
    synchronized long moved() {
        return movedInEarlierRuns + (sender == null ? 0 : sender.meter().count()) + taken();
    }

    /** How often receives or credits ran out in this run. */
    long stalls() {
        long stalls = receiver instanceof SendReceiver sends ? sends.stalls() : 0;
        for (SendWindow window : windows) {
            stalls += window.stalls();
        }
        return stalls;
    }

    long bouncedBytes() {
        long bytes = 0;
        for (SendWindow window : windows) {
            bytes += window.bouncedBytes();
        }
        return bytes;
    }

    @Override
    public void close() {
        resources.close();
    }
}
