package org.jperftest.engine;

import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.channel.Channel;
import org.jperftest.channel.SideChannel;
import org.jperftest.channel.StockChannel;
import org.jperftest.pool.MessageCounters;
import org.jperftest.result.Depths;
import org.jperftest.result.Failure;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Tally;
import org.jperftest.spec.Plan;
import org.jperftest.spec.RunOptions;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * A size run: one end's runs at one message size. Making it lays out the pools and posts the
 * receives.
 */
public final class SizeRun implements Resource {
    private final Endpoint endpoint;
    private final Plan plan;
    private final RunOptions options;
    private final SizeLayout layout;
    private final LongSupplier clock;
    private final PollingThreads shared;
    private final List<Workload> workloads = new ArrayList<>();
    private final List<MessageCounters> ledgers = new ArrayList<>();

    /** What the laps have checked since the last report, by queue pair. */
    private volatile List<Tally> lapped = List.of();

    private volatile boolean inLap;

    private JvmActivity jvmBefore = Jvm.activity();
    private @Nullable CpuLoad loadBefore;

    /**
     * Prepares for messages of one size.
     *
     * @param peerSlots the slots in the peer's exposed pool
     * @param log where measured latency samples go besides the histogram
     * @param shared the threads that poll when the caller is a virtual thread
     */
    public SizeRun(
            Endpoint endpoint,
            int messageBytes,
            int peerSlots,
            @Nullable SingleWriterRecorder log,
            LongSupplier clock,
            PollingThreads shared) {
        this.endpoint = endpoint;
        this.plan = endpoint.geometry().plan();
        this.options = RunOptions.of(plan);
        this.clock = clock;
        this.shared = shared;
        layout = SizeLayout.of(endpoint.geometry(), messageBytes, peerSlots);
        for (Worker worker : endpoint.workers()) {
            workloads.add(new Workload(worker, layout, log, clock));
        }
        for (QueuePairContext qp : endpoint.dataQps()) {
            if (qp.ledger != null) {
                ledgers.add(qp.ledger);
            }
        }
    }

    /**
     * How long nothing must arrive before the rest is lost. On RC a false loss would fail a run.
     */
    public static Duration quietPeriod(Transport transport) {
        return Duration.ofMillis(transport == Transport.RC ? 1000 : 200);
    }

    public int messageBytes() {
        return layout.messageBytes();
    }

    public Depths depths() {
        return layout.depths();
    }

    /** An unmeasured run against jperftest, whose counts go into the next report. */
    public void lap(RunLimit quota, SideChannel channel) {
        inLap = true;
        runAgainst(channel, quota);
        lapped = plus(lapped, checked());
        workloads.forEach(Workload::forgetChecked);
        inLap = false;
    }

    /** A run against jperftest. */
    public EndReport run(RunLimit quota, SideChannel channel) {
        watchUsage();
        runAgainst(channel, quota);
        return report(lapped, checked(), channel.stopRequested());
    }

    private void runAgainst(SideChannel channel, RunLimit quota) {

        var peers = new ArrayList<PeerWorker>();
        var workers = new Workers(workloads.size(), channel);
        var loops = new ArrayList<Loop>();
        for (Workload work : workloads) {
            peers.add(PeerWorker.across(channel, peers.size()));
            loops.add(LockstepStages.on(loop(work, workers), peers.getLast(), quota));
        }
        if (!plan.isPassive()) {
            poll(workers, loops);
        }
        for (int i = 0; plan.peer().leads() && !plan.hasSink() && i < peers.size(); i++) {
            peers.get(i).receiveCounts(workloads.get(i).worker.qps.size());
        }
    }

    /** A run against stock perftest. */
    public EndReport run(RunLimit quota, StockChannel channel) {
        var workers = new Workers(workloads.size(), channel);
        var loops = new ArrayList<Loop>();
        for (Workload work : workloads) {
            loops.add(FreeRunningStages.on(loop(work, workers), channel, quota));
        }
        watchUsage();
        long start = clock.getAsLong();
        try {
            poll(workers, loops);
        } catch (VerbsException | Failure e) {
            if (!FreeRunningStages.mayHaveEnded(plan, quota, clock.getAsLong() - start)) {
                throw e;
            }
        }
        return report(List.of(), checked(), channel.stopRequested());
    }

    private Loop loop(Workload work, Workers workers) {
        return new Loop(
                work, workers, Waits.ofMeasurement(options.timeout(), plan.transport()), clock);
    }

    private void poll(Workers workers, List<Loop> loops) {
        // A loop that sleeps, is pinned or delays its receives would hold up the others on its
        // thread.
        boolean needsOwnThread =
                !options.cpus().isEmpty()
                        || options.receiveDelayNanos() > 0
                        || workloads.getFirst().worker.events != null
                        || !plan.ownPeer();
        if (needsOwnThread || !Thread.currentThread().isVirtual()) {
            workers.runAlone(loops, options.cpus());
        } else {
            workers.runShared(loops, shared, plan.kind().isLatency());
        }
    }

    private void watchUsage() {
        loadBefore = options.cpuLoad() ? CpuLoad.read() : null;
        jvmBefore = Jvm.activity();
    }

    /** Says that the last report has been counted, so that {@link #unreported} starts anew. */
    public void reported() {
        lapped = List.of();
        workloads.forEach(Workload::forgetChecked);
    }

    /**
     * What this end has checked since its last report. Any thread may ask, while the run goes on.
     */
    public Tally unreported() {
        // In this order a run that ends meanwhile is missed for a moment, and not counted twice.
        Tally current = Tally.EMPTY;
        for (Workload work : workloads) {
            current = current.plus(work.checkedInAll());
        }
        current = current.plus(MessageCounters.soFar(ledgers));
        return inLap
                ? counted(Tally.sum(lapped).plus(current), Tally.EMPTY)
                : counted(Tally.sum(lapped), current);
    }

    /** The same from a report that the peer has yet to get. */
    public Tally unreported(EndReport report) {
        return counted(Tally.sum(report.lapTallies()), Tally.sum(report.tallies()));
    }

    /** Clean laps are left out, so that the counts are those of the messages asked for. */
    private Tally counted(Tally laps, Tally run) {
        return laps.violates(plan.transport()) ? laps.plus(run) : run;
    }

    /**
     * In a ping-pong, the sequence number that this end's completed sends have reached. Otherwise
     * 0.
     */
    public long completedSends() {
        return workloads.getFirst().completedSends();
    }

    /**
     * The report of a run that has thrown, as far as it got.
     *
     * @param peerCompleted the peer's latest {@link #completedSends}, or 0 if that is not known
     */
    public EndReport breakOff(long peerCompleted) {
        List<Tally> lost = workloads.getFirst().lostInPingPong(peerCompleted);
        List<Tally> tallies =
                plus(
                        plus(
                                checked(),
                                ledgers.stream()
                                        .map(ledger -> MessageCounters.soFar(List.of(ledger)))
                                        .toList()),
                        lost);
        return inLap
                ? report(plus(lapped, tallies), List.of(), true)
                : report(lapped, tallies, true);
    }

    /**
     * The workers' settled tallies in the order of the queue pairs, or none if this end checks
     * nothing.
     */
    private List<Tally> checked() {
        var byQueuePair =
                new ArrayList<>(Collections.nCopies(endpoint.dataQps().size(), Tally.EMPTY));
        boolean any = false;
        for (Workload work : workloads) {
            List<Tally> ofWorker = work.checked();
            for (int i = 0; i < ofWorker.size(); i++) {
                byQueuePair.set(work.worker.qps.get(i).number, ofWorker.get(i));
                any = true;
            }
        }
        return any ? byQueuePair : List.of();
    }

    private static List<Tally> plus(List<Tally> earlier, List<Tally> later) {
        if (earlier.isEmpty() || later.isEmpty()) {
            return earlier.isEmpty() ? later : earlier;
        }
        var sums = new ArrayList<Tally>();
        for (int i = 0; i < earlier.size(); i++) {
            sums.add(earlier.get(i).plus(later.get(i)));
        }
        return sums;
    }

    private EndReport report(List<Tally> laps, List<Tally> tallies, boolean stopped) {
        JvmActivity jvm = Jvm.activitySince(jvmBefore, 0);
        var posted = new ArrayList<ThroughputMeter>();
        var arrived = new ArrayList<ThroughputMeter>();
        var samples = new ArrayList<Samples>();
        long stalls = 0;
        long bounced = 0;
        long allocated = 0;
        long offCore = 0;
        long compiling = 0;
        for (Workload work : workloads) {
            if (work.sender != null) {
                posted.add(work.sender.meter());
                samples.add(work.samples);
            }
            ThroughputMeter arrivals = work.arrivals();
            if (arrivals != null) {
                arrived.add(arrivals);
            }
            stalls += work.stalls();
            bounced += work.bouncedBytes();
            allocated += work.usage.allocatedBytes();
            compiling = Math.max(compiling, work.usage.compilationMillis());
            // With -e a thread leaves its core on purpose.
            offCore = work.worker.events == null ? Math.max(offCore, work.usage.offCoreNanos()) : 0;
        }
        return new EndReport(
                Throughput.of(posted),
                Throughput.of(arrived),
                Samples.summarize(samples),
                laps,
                tallies,
                stalls,
                bounced,
                depths(),
                new JvmActivity(
                        jvm.gcPauses(), jvm.gcMillis(), compiling, allocated, offCore / 1000),
                loadBefore == null ? null : loadBefore.percentSince(),
                stopped);
    }

    /** The last run's latency samples in order, if -H or -U asked for them. */
    public long[] rawSamples() {
        return workloads.getFirst().samples.raw();
    }

    /** Moves the latency samples since the last call into {@code sum}, while the run goes on. */
    public void drainSamples(Histogram sum) {
        workloads.forEach(work -> work.samples.drainInto(sum));
    }

    /** The messages posted and taken since this size began. Any thread may ask. */
    public long moved() {
        VarHandle.acquireFence();
        long moved = 0;
        for (Workload work : workloads) {
            moved += work.moved();
        }
        return moved;
    }

    /**
     * Stops posting receives, and returns how many are still posted on each queue pair. They are
     * laid out for this size and cannot be taken back, so the peer must use them up with {@link
     * #sendEmpty}.
     */
    public long[] retireReceives() {
        long[] left = new long[endpoint.dataQps().size()];
        for (Workload work : workloads) {
            long[] ofWorker = work.receives == null ? new long[0] : work.receives.discard();
            for (int i = 0; i < ofWorker.length; i++) {
                left[work.worker.qps.get(i).number] = ofWorker[i];
            }
        }
        return left;
    }

    /** Sends this many empty messages on each queue pair, and waits for their completions. */
    public void sendEmpty(long[] counts, Channel channel) {
        for (Worker worker : endpoint.workers()) {
            worker.sendEmpty(counts, channel);
        }
    }

    @Override
    public void close() {
        workloads.forEach(Workload::close);
    }
}
