package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.result.Depths;
import org.jperftest.result.Failure;
import org.jperftest.result.JvmActivity;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** One end's runs at one message size. Making it lays out the pools and posts the receives. */
public final class SizeRun implements Resource {
    private final Endpoint endpoint;
    private final Plan plan;
    private final RunPeer peer;
    private final List<Workload> workloads = new ArrayList<>();
    private JvmActivity jvmBefore = Jvm.activity();
    private @Nullable CpuLoad loadBefore;

    /**
     * Prepares for messages of one size.
     *
     * @param peerSlots the slots in the peer's exposed pool
     * @param log where measured latency samples go besides the histogram
     */
    public SizeRun(
            Endpoint endpoint,
            RunPeer peer,
            int messageBytes,
            int peerSlots,
            @Nullable SingleWriterRecorder log,
            LongSupplier clock) {
        this.endpoint = endpoint;
        this.peer = peer;
        plan = endpoint.geometry().plan();
        try (var unlessMade = new CloseStack()) {
            for (Worker worker : endpoint.workers()) {
                workloads.add(
                        unlessMade.push(new Workload(worker, messageBytes, peerSlots, log, clock)));
            }
            unlessMade.transfer();
        }
    }

    /**
     * How long nothing must arrive before the rest is lost. A false loss would fail a reliable run.
     */
    public static Duration quietPeriod(Transport transport) {
        return Duration.ofMillis(transport.isReliable() ? 1000 : 200);
    }

    public int messageBytes() {
        return workloads.getFirst().messageBytes;
    }

    public Depths depths() {
        return workloads.getFirst().depths;
    }

    /**
     * A run that starts together with the peer's, and ends with the sender's counts.
     *
     * @param shared the threads that poll for many tests; null if the caller polls itself
     */
    public EndReport runInLockstep(
            RunLimit limit, RunPeer.Mailbox mailbox, @Nullable PollingThreads shared) {
        List<Loop> loops = newLoops();
        for (int i = 0; i < loops.size(); i++) {
            LockstepStages.start(loops.get(i), mailbox, i, limit);
        }
        if (!plan.isPassive()) {
            poll(loops, shared);
        }
        for (int i = 0; plan.peer().leads() && !plan.receives() && i < loops.size(); i++) {
            long[] _ = mailbox.receive(i, workloads.get(i).worker.qps.size());
        }
        return report(peer.stopRequested());
    }

    /**
     * A run beside a peer that says nothing until its own is over. The caller polls.
     *
     * @param peerHasFinished asked only while nothing moves, so it may make a system call
     */
    public EndReport runFree(RunLimit limit, BooleanSupplier peerHasFinished) {
        List<Loop> loops = newLoops();
        loops.forEach(loop -> FreeRunningStages.start(loop, peerHasFinished, limit));
        LongSupplier clock = workloads.getFirst().clock;
        long start = clock.getAsLong();
        try {
            poll(loops, null);
        } catch (VerbsException | Failure e) {
            if (!FreeRunningStages.mayHaveEnded(plan, limit, clock.getAsLong() - start)) {
                throw e;
            }
        }
        return report(peer.stopRequested());
    }

    private List<Loop> newLoops() {
        loadBefore = plan.run().cpuLoad() ? CpuLoad.read() : null;
        jvmBefore = Jvm.activity();
        return Loop.together(
                workloads, peer, Waits.ofMeasurement(plan.run().timeout(), plan.transport()));
    }

    private void poll(List<Loop> loops, @Nullable PollingThreads shared) {
        List<Integer> cpus = plan.run().cpus();
        // A loop that sleeps, is pinned or delays its receives would hold up others on its thread.
        if (shared != null
                && cpus.isEmpty()
                && plan.run().receiveDelayNanos() == 0
                && !plan.queues().events()) {
            shared.start(loops, plan.kind().isLatency());
        } else {
            for (int i = loops.size() - 1; i >= 0; i--) {
                Loop loop = loops.get(i);
                List<Integer> cpu = cpus.isEmpty() ? cpus : List.of(cpus.get(i % cpus.size()));
                if (i == 0 && shared == null) {
                    loop.finishOn(cpu);
                } else {
                    Thread.ofPlatform()
                            .daemon()
                            .name("jperftest-worker-" + i)
                            .start(() -> loop.finishOn(cpu));
                }
            }
        }
        // Not interruptible: the pools must not be freed while a loop still uses them.
        loops.forEach(loop -> loop.ended.join());
        loops.getFirst().throwFailure();
    }

    /** In a ping-pong, the sequence number that this end's completed sends have reached, or 0. */
    public long completedSends() {
        return workloads.getFirst().completedSends();
    }

    /** After a run has thrown: counts a ping-pong's message as lost if the peer saw it complete. */
    public void noteLoss(long peerCompletedSends) {
        workloads.getFirst().noteLoss(peerCompletedSends);
    }

    /** What this end has seen of the latest run, as far as that got. */
    public EndReport report(boolean stopped) {
        JvmActivity jvm = Jvm.activitySince(jvmBefore, 0);
        List<Workload> posting = workloads.stream().filter(work -> work.sender != null).toList();
        List<ThreadUsage> usages = workloads.stream().map(work -> work.usage).toList();
        // With -e a thread leaves its core on purpose.
        long offCore =
                plan.queues().events()
                        ? 0
                        : usages.stream().mapToLong(ThreadUsage::offCoreNanos).max().orElse(0);
        return new EndReport(
                Throughput.of(
                        posting.stream().map(work -> requireNonNull(work.sender).meter()).toList()),
                Throughput.of(
                        workloads.stream()
                                .map(Workload::arrivals)
                                .filter(Objects::nonNull)
                                .toList()),
                Samples.summarize(posting.stream().map(work -> work.samples).toList()),
                endpoint.counts(),
                workloads.stream().mapToLong(Workload::stalls).sum(),
                workloads.stream().mapToLong(Workload::bouncedBytes).sum(),
                depths(),
                new JvmActivity(
                        jvm.gcPauses(),
                        jvm.gcMillis(),
                        usages.stream().mapToLong(ThreadUsage::compilationMillis).max().orElse(0),
                        usages.stream().mapToLong(ThreadUsage::allocatedBytes).sum(),
                        offCore / 1000),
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

    /** The messages completed and taken since this size began. Any thread may ask. */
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
        long[] left = new long[plan.queues().queuePairs()];
        for (Workload work : workloads) {
            long[] ofWorker = work.receives == null ? new long[0] : work.receives.discard();
            for (int i = 0; i < ofWorker.length; i++) {
                left[work.worker.qps.get(i).number] = ofWorker[i];
            }
        }
        return left;
    }

    /** Sends this many empty messages on each queue pair, and waits for their completions. */
    public void sendEmpty(long[] counts) {
        endpoint.workers().forEach(worker -> worker.sendEmpty(counts, peer));
    }

    @Override
    public void close() {
        workloads.forEach(Workload::close);
    }
}
