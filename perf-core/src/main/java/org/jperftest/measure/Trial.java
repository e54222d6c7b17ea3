package org.jperftest.measure;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.connect.Channel;
import org.jperftest.connect.SideChannel;
import org.jperftest.connect.StockChannel;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;
import org.jperftest.result.Depths;
import org.jperftest.result.JvmActivity;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** One end at one message size. Making it cuts the pools and posts the receives. */
public final class Trial implements Resource {
    private static final long SETTLE_NANOS = 10_000_000;

    private final Endpoint endpoint;
    private final Plan plan;
    private final Cut cut;
    private final LongSupplier clock;
    private final List<Workload> workloads = new ArrayList<>();

    private interface LaneRuns {
        LaneRun of(int lane, Workload work, Crew crew);
    }

    /**
     * Prepares for messages of one size.
     *
     * @param peerSlots the slots in the peer's exposed pool
     * @param log where measured latency samples go besides the histogram
     */
    public Trial(
            Endpoint endpoint,
            int messageBytes,
            int peerSlots,
            @Nullable SingleWriterRecorder log,
            LongSupplier clock) {
        this.endpoint = endpoint;
        this.plan = endpoint.geometry().plan();
        this.clock = clock;
        cut = Cut.of(endpoint.geometry(), messageBytes, peerSlots);
        for (Lane lane : endpoint.lanes()) {
            workloads.add(new Workload(lane, cut, log, clock));
        }
    }

    /**
     * How long nothing must arrive before the rest is lost. On RC a false loss would fail a run.
     */
    public static Duration quietPeriod(Transport transport) {
        return Duration.ofMillis(transport == Transport.RC ? 1000 : 200);
    }

    public int messageBytes() {
        return cut.messageBytes();
    }

    public Depths depths() {
        return cut.depths();
    }

    /** A run against jperftest, after unmeasured laps of {@code lap} unless that is null. */
    public EndReport run(@Nullable Quota lap, Quota quota, SideChannel channel) {
        return run(
                channel,
                lap,
                quota,
                (lane, work, crew) -> {
                    var partner =
                            new RemotePartner(channel, 1 + lane, work.lane.rails.size(), crew);
                    return new OwnRun(
                            work,
                            new Loop(work, crew, clock),
                            partner,
                            plan.get(Flags.TIMEOUT),
                            quietPeriod(plan.transport()));
                });
    }

    public EndReport run(Quota quota, StockChannel channel) {
        return run(
                channel,
                null,
                quota,
                (_, work, crew) -> each -> new StockRun(work, channel, crew, clock, each).run());
    }

    private EndReport run(Channel channel, @Nullable Quota lap, Quota quota, LaneRuns runs) {
        Tally[] lapped = new Tally[endpoint.rails().size()];
        Tally[] tallies = new Tally[lapped.length];
        var crew = new Crew(workloads.size(), plan.get(Flags.CPUS), channel);
        var usage = new Usage(plan.get(Flags.CPU_LOAD));
        crew.run(
                lane -> {
                    Workload work = workloads.get(lane);
                    LaneRun laneRun = runs.of(lane, work, crew);
                    if (lap != null) {
                        // The first lap touches the pools and shows the JIT what the private pair
                        // could
                        // not. The second leaves the caches as a long run would.
                        add(laneRun.run(lap), work, lapped);
                        settle();
                        add(laneRun.run(lap), work, lapped);
                    }
                    if (lane == 0) {
                        usage.start();
                    }
                    crew.awaitAll();
                    long before = Jvm.allocatedByThisThread();
                    List<Tally> checked = laneRun.run(quota);
                    usage.allocated(Jvm.allocatedByThisThread() - before);
                    add(checked, work, tallies);
                });
        return report(listOf(lapped), listOf(tallies), usage.jvm(), usage.cpuPercent());
    }

    /**
     * Lets the compilers finish, then spins until the kernel has given this thread a core of its
     * own.
     */
    private void settle() {
        if (!plan.isPassive()) {
            Jvm.awaitCompilers();
            Spin.during(SETTLE_NANOS);
        }
    }

    private static void add(List<Tally> ofLane, Workload work, Tally[] byRail) {
        for (int i = 0; i < ofLane.size(); i++) {
            int rail = work.lane.rails.get(i).number;
            byRail[rail] = requireNonNullElse(byRail[rail], Tally.EMPTY).plus(ofLane.get(i));
        }
    }

    private static List<Tally> listOf(Tally[] byRail) {
        return byRail[0] == null ? List.of() : List.of(byRail);
    }

    private EndReport report(
            List<Tally> lapped, List<Tally> tallies, JvmActivity jvm, @Nullable Double cpuPercent) {
        var posted = new ArrayList<Meter>();
        var arrived = new ArrayList<Meter>();
        var samples = new ArrayList<Samples>();
        long stalls = 0;
        long bounced = 0;
        for (Workload work : workloads) {
            if (work.driver != null) {
                posted.add(work.driver.meter());
                samples.add(work.samples);
            }
            Meter arrivals = work.arrivals();
            if (arrivals != null) {
                arrived.add(arrivals);
            }
            stalls += work.stalls();
            bounced += work.bouncedBytes();
        }
        return new EndReport(
                Course.of(posted),
                Course.of(arrived),
                Samples.summarize(samples),
                lapped,
                tallies,
                stalls,
                bounced,
                depths(),
                jvm,
                cpuPercent);
    }

    /** The last run's latency samples in order, if -H or -U asked for them. */
    public long[] rawSamples() {
        return workloads.getFirst().samples.raw();
    }

    /** A count of messages that rises as runs go on. Another thread may ask, for a rough figure. */
    public long moved() {
        long moved = 0;
        for (Workload work : workloads) {
            moved += work.moved();
        }
        return moved;
    }

    /**
     * Stops posting receives, and returns how many are still posted on each queue pair. They are
     * cut for this size and cannot be taken back, so the peer must use them up with {@link
     * #sendEmpty}.
     */
    public long[] retireReceives() {
        long[] left = new long[endpoint.rails().size()];
        for (Workload work : workloads) {
            long[] ofLane = work.inbox == null ? new long[0] : work.inbox.discard();
            for (int i = 0; i < ofLane.length; i++) {
                left[work.lane.rails.get(i).number] = ofLane[i];
            }
        }
        return left;
    }

    /** Sends this many empty messages on each queue pair, and waits for their completions. */
    public void sendEmpty(long[] counts, Channel channel) {
        Duration timeout = plan.get(Flags.TIMEOUT);
        for (Lane lane : endpoint.lanes()) {
            for (Rail rail : lane.rails) {
                long lastPost = System.nanoTime();
                for (long left = counts[rail.number];
                        left > 0 || (counts[rail.number] > 0 && rail.controlsInFlight > 0); ) {
                    if (left > 0 && rail.postControl(Opcode.SEND, 0)) {
                        left--;
                        lastPost = System.nanoTime();
                    } else if (System.nanoTime() - lastPost > timeout.toNanos()) {
                        throw new Stall(timeout);
                    }
                    lane.reapControls();
                    channel.check();
                }
            }
        }
    }

    @Override
    public void close() {
        workloads.forEach(Workload::close);
    }
}
