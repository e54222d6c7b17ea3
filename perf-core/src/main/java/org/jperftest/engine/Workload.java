package org.jperftest.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Depths;
import org.jperftest.result.Level;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * What one worker does at one message size. Making it lays out the pools and posts the receives.
 */
final class Workload implements Resource {
    final Worker worker;
    final Plan plan;
    final int messageBytes;
    final Depths depths;

    /** The slots in the peer's exposed pool. */
    final int peerSlots;

    final LongSupplier clock;
    final Samples samples;
    final ReceiveDelay receiveDelay;
    final ThreadUsage usage = new ThreadUsage();

    /** Null unless bodies wait to be compared on this end. */
    final @Nullable PendingBodies bodies;

    /** One for each pool on a GPU that messages arrive in. */
    final List<FetchBatch> batches = new ArrayList<>();

    /** When the next batch of a -b test may fetch its bodies. */
    long bodiesAllowedAt;

    final @Nullable PostedReceives receives;
    final @Nullable Sender sender;
    final @Nullable Receiver receiver;
    private final @Nullable PingPongLoop pingPong;
    private final List<SendWindow> windows = new ArrayList<>();
    private final CloseStack resources = new CloseStack();

    Workload(
            Worker worker,
            int messageBytes,
            int peerSlots,
            @Nullable SingleWriterRecorder log,
            LongSupplier clock) {
        this.worker = worker;
        this.messageBytes = messageBytes;
        this.peerSlots = peerSlots;
        this.clock = clock;
        plan = worker.plan;
        bodiesAllowedAt = clock.getAsLong();
        depths = worker.geometry.depths(messageBytes, peerSlots);
        samples = new Samples(plan.run().rawSamples(), log);
        if (plan.run().samplesIntervals()) {
            samples.keepIntervals();
        }
        receiveDelay = new ReceiveDelay(plan.run().receiveDelayNanos());
        Integer spare = depths.spareSlots();
        bodies =
                spare != null && (plan.kind().fetches() ? plan.posts() : plan.isTarget())
                        ? new PendingBodies(
                                messageBytes,
                                spare,
                                plan.queues().sharedReceives() ? 1 : worker.qps.size(),
                                plan.run().compareThreads() > 0)
                        : null;
        receives =
                plan.operation() == Operation.SEND && plan.isTarget()
                        ? new PostedReceives(this)
                        : null;
        pingPong = plan.kind().isPingPong() ? new PingPongLoop(this) : null;
        if (pingPong != null) {
            // An end that gets no count must end its runs by itself, even if it only answers.
            boolean drives = plan.leads() || !plan.peerTraits().tradesCounts();
            sender = drives ? pingPong : null;
            receiver = drives ? null : pingPong;
            return;
        }
        if (receives != null) {
            receiver = new SendReceiver(this, receives);
        } else {
            receiver = plan.isTarget() && plan.usesCredits() ? new WriteTarget(this) : null;
        }
        if (plan.isTarget() && plan.operation() == Operation.READ && plan.validates()) {
            worker.qps.forEach(qp -> RequestRing.stampForReads(this, qp));
        }
        sender =
                !plan.posts()
                        ? null
                        : plan.kind().isLatency() ? new FetchLatencyLoop(this) : bandwidthSender();
        if (bodies != null) {
            resources.push(new CompareThreads(bodies, plan.run().compareThreads(), worker.cpus));
        }
    }

    private BandwidthSender bandwidthSender() {
        for (QueuePairContext qp : worker.qps) {
            RequestRing ring = RequestRing.of(this, qp);
            int announce = requireNonNullElse(depths.announce(), 0);
            Poster poster =
                    worker.geometry.announcesBySend()
                            ? new AnnouncingPoster(poster(ring, 0), qp, announce)
                            : poster(ring, announce);
            windows.add(new SendWindow(this, ring, poster));
        }
        return new BandwidthSender(this, windows);
    }

    /** Every so many writes carry an announcement; with 0, none does. */
    private Poster poster(RequestRing ring, int announce) {
        if (plan.queues().sges() > 1) {
            return resources.push(new SgePoster(this, ring, announce));
        }
        // Batches of stamps need the slots in turn.
        return plan.validates() && !plan.copiesSlots() && StackPoster.suits(messageBytes, depths)
                ? new StackPoster(ring, depths, announce)
                : new RingPoster(ring, depths, announce);
    }

    /** A queue pair's exposed pool, divided into its ring. */
    Slots exposedSlots(QueuePairContext qp) {
        return worker.slots(qp.exposed, messageBytes, depths.rxDepth());
    }

    /** How many of the peer's messages are fetched from a GPU together. */
    int targetBatch() {
        return worker.geometry.targetBatch(messageBytes);
    }

    /** The stamps of what this end sends, or offers to be read. */
    Stamps outboundStamps(QueuePairContext qp, Slots slots) {
        return new Stamps(slots, plan.validation(), worker.outbound, qp.outboundSalt);
    }

    /** The checker of what arrives in these slots, which it wipes first. */
    SequenceChecker newChecker(QueuePairContext qp, Slots slots) {
        boolean bodiesWait =
                plan.validation() == Level.AUTO && (bodies != null || checksWhileTimed());
        var stamps =
                new Stamps(
                        slots,
                        bodiesWait ? Level.SEQUENCE : plan.validation(),
                        worker.inbound,
                        qp.inboundSalt);
        stamps.wipeEach();
        slots.publishAll(Slots.Part.HEAD);
        return new SequenceChecker(
                stamps,
                qp.counters,
                plan.transport().isReliable() || plan.kind() == TestKind.WRITE_LAT);
    }

    /** Whether this end must check a message before it answers, and so inside the peer's sample. */
    boolean checksWhileTimed() {
        return plan.kind().isPingPong() && !plan.leads() && depths.rxDepth() == 1;
    }

    /**
     * How many receives each queue pair may post. Without counts, one that is left over would take
     * a message of the next size.
     */
    long receiveAllowance() {
        return plan.peerTraits().tradesCounts()
                ? RunLimit.ENDLESS
                : Math.min(plan.run().messages(), RunLimit.ENDLESS);
    }

    /** The messages per second that each queue pair may post, or 0. */
    double pace() {
        return plan.run().pace(messageBytes) / plan.queues().queuePairs();
    }

    /** How many messages can wait for an end that only receives a stream. Otherwise 0. */
    int ringSlots() {
        return plan.posts() || plan.kind().isLatency() ? 0 : depths.rxDepth();
    }

    /**
     * Whether it only receives, times no arrival, and has more slots than the sender fills at once.
     */
    boolean mayNap() {
        return ringSlots() > depths.txDepth() && arrivals() == null;
    }

    void begin(RunLimit limit) {
        worker.qps.forEach(qp -> qp.counters.beginRun());
        if (bodies != null) {
            bodies.compareAll(!limit.use().isJudged());
        }
        if (sender != null) {
            sender.begin(limit);
        }
        if (receiver != null) {
            receiver.begin(limit);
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

    /**
     * Checks the batches and compares the bodies that still wait, before a run's counts are final.
     */
    void compareRest() {
        batches.forEach(FetchBatch::finish);
        if (bodies != null) {
            bodies.drain();
        }
    }

    /** The meter of the arrivals, if the receiver times them. */
    @Nullable ThroughputMeter arrivals() {
        return receiver instanceof SendReceiver sends ? sends.meter() : null;
    }

    /** See {@link Sender#idle}. */
    boolean idle(long now) {
        for (int i = 0; i < batches.size(); i++) {
            batches.get(i).idle(now);
        }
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

    /** See {@link SizeRun#completedSends}. */
    long completedSends() {
        return pingPong == null ? 0 : pingPong.completed();
    }

    /** See {@link SizeRun#noteLoss}. */
    void noteLoss(long peerCompletedSends) {
        if (pingPong != null) {
            pingPong.noteLoss(peerCompletedSends);
        }
    }

    /** Ends the run as soon as it can end cleanly. */
    void stop() {
        if (sender != null) {
            sender.meter().expire();
        }
    }

    /** Each queue pair's next sequence number, as of the end of the sender's last run. */
    long[] sent() {
        return worker.qps.stream().mapToLong(qp -> qp.sent).toArray();
    }

    /** The messages taken since this size began. */
    long taken() {
        return receiver == null ? 0 : receiver.taken();
    }

    /** The messages completed and taken since this size began. */
    long moved() {
        return (sender == null ? 0 : sender.meter().total()) + taken();
    }

    /** How often receives or credits ran out in this run. */
    long stalls() {
        return (receiver instanceof SendReceiver sends ? sends.stalls() : 0)
                + windows.stream().mapToLong(SendWindow::stalls).sum();
    }

    long bouncedBytes() {
        return windows.stream().mapToLong(SendWindow::bouncedBytes).sum();
    }

    @Override
    public void close() {
        resources.close();
    }
}
