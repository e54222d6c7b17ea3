package org.jperftest.session;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.PollingThreads;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.RunLimit.Use;
import org.jperftest.engine.RunPeer;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Failure;
import org.jperftest.result.Interval;
import org.jperftest.result.Measurement;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jperftest.spec.RunOptions;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** The runs of a connected end: what a script can ask for, and what both protocols share. */
public abstract class Runs implements Resource {
    /**
     * What a connected session hands on.
     *
     * @param cpus the processors that the test keeps to; empty for any
     * @param shared the threads that poll for it; null if the session's own does
     */
    record Context(
            Findings findings,
            Endpoint endpoint,
            List<Integer> sizes,
            List<Integer> cpus,
            @Nullable PollingThreads shared,
            LongSupplier clock,
            Progress progress,
            Observer observer,
            RowCounters counters,
            IntervalSampler sampler) {}

    final Context context;
    final Findings findings;
    final Plan plan;
    final Progress progress;
    private final RunPeer peer;

    Runs(Context context, RunPeer peer) {
        this.context = context;
        this.peer = peer;
        findings = context.findings();
        plan = findings.plan;
        progress = context.progress();
    }

    /** Runs every size for the test's own length. */
    public abstract void runAll();

    /** As the client, readies both ends for the largest size, so that a run can start at once. */
    public void prepareLastSize() {
        throw needsJperftest();
    }

    /**
     * After {@link #prepareLastSize}: one run of so many messages on each queue pair, which the
     * calling thread polls for. Throws on damage.
     */
    public Measurement measure(long messages) {
        throw needsJperftest();
    }

    static Failure needsJperftest() {
        return Failure.unsupported(
                "The peer is stock perftest, which does not say what test it runs.",
                "start the matching tool, such as `jperftest write-bw`, with the same flags.");
    }

    /** Ends the runs, and returns what the limits need besides the rows. */
    Protocol.Totals finish() {
        context.sampler().close();
        Interval worst = context.sampler().worst();
        return new Protocol.Totals(
                worst == null
                        ? null
                        : new LimitJudge.WorstInterval(
                                worst.gigabitsPerSecond(),
                                plan.posts() && plan.receives() ? 2 : 1,
                                worst.time().truncatedTo(ChronoUnit.MILLIS).toString()),
                context.counters().total());
    }

    final SizeRun newSize(int messageBytes, int peerSlots) {
        context.observer().starting(messageBytes);
        context.counters().newSize();
        return new SizeRun(
                context.endpoint(),
                peer,
                messageBytes,
                peerSlots,
                context.observer().recorder(),
                context.clock());
    }

    /** The runs behind one row: the measured one, among its margins if it has any. */
    final List<RunLimit> limitsOfRow(boolean judgesMargins) {
        RunOptions run = plan.run();
        if (run.isCounted()) {
            return List.of(RunLimit.count(run.messages(), Use.MEASURED));
        }
        if (run.duration().isZero()) {
            // Half a second, or less for each of many sizes.
            long nanos =
                    Duration.ofMillis(Math.clamp(2000 / context.sizes().size(), 100, 500))
                            .toNanos();
            return List.of(
                    new RunLimit(RunLimit.ENDLESS, nanos, run.leastMessages(), true, Use.MEASURED));
        }
        boolean drains = plan.peerTraits().tradesCounts();
        RunLimit window =
                RunLimit.time(
                        run.duration().minus(run.margin().multipliedBy(2)), drains, Use.MEASURED);
        RunLimit margin =
                RunLimit.time(run.margin(), drains, judgesMargins ? Use.JUDGED_MARGIN : Use.MARGIN);
        return run.margin().isZero() ? List.of(window) : List.of(margin, window, margin);
    }

    /** Does one run. Intervals and the row's port counters cover all but a lap. */
    final EndReport watch(SizeRun size, RunLimit limit, Supplier<EndReport> run) {
        if (limit.use() != Use.LAP) {
            context.counters().begin();
            context.sampler().running(size);
        }
        progress.enter(plan, size, limit);
        EndReport report = run.get();
        context.sampler().ran();
        return report;
    }

    /**
     * Ends a row, and returns the change in the port's counters. An endless run's intervals go on.
     */
    final @Nullable Map<String, Long> endRow() {
        if (!plan.run().endless()) {
            context.sampler().close();
        }
        return context.counters().end(plan.run().endless());
    }
}
