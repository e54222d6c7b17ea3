package org.jperftest.session;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.PollingThreads;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.SizeRun;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jspecify.annotations.Nullable;

/** A connected end, ready to run: what both protocols work with. */
record ConnectedEnd(
        Plan plan,
        Endpoint endpoint,
        List<Integer> sizes,
        Environment environment,
        PollingThreads threads,
        Progress progress,
        Findings findings,
        Observer observer,
        RowCounters counters,
        IntervalSampler sampler) {
    /** Does one run of a row, which intervals and the row's port counters cover. */
    EndReport watch(SizeRun trial, RunLimit quota, Supplier<EndReport> run) {
        counters.begin();
        sampler.running(trial);
        progress.enter(plan, trial, quota);
        EndReport report = run.get();
        sampler.ran();
        if (!plan.ownPeer()) {
            findings.addRun(
                    new RowCalculator(plan, trial.messageBytes()).facingStock(report, null));
        }
        return report;
    }

    /**
     * Ends a row, and returns the change in the port's counters. An endless run's intervals go on.
     */
    @Nullable Map<String, Long> endRow() {
        boolean endless = plan.get(Flags.INFINITE);
        if (!endless) {
            sampler.close();
        }
        return counters.end(endless);
    }

    SizeRun prepare(int messageBytes, int peerSlots) {
        observer.starting(messageBytes);
        counters.newSize();
        return new SizeRun(
                endpoint, messageBytes, peerSlots, environment.log(), environment.clock(), threads);
    }

    /** The runs behind one row, the measured one among its margins. */
    List<RunLimit> quotas(boolean judgesMargins) {
        if (plan.runsDefaultTime()) {
            // However slow the link or its rate limit, there must be a figure, and one for each
            // limit.
            long least =
                    plan.settings().limits().stream()
                            .mapToLong(limit -> limit.figure().fewestSamples())
                            .reduce(1, Math::max);
            return List.of(
                    new RunLimit(
                            RunLimit.ENDLESS,
                            Plan.defaultTime(sizes.size()).toNanos(),
                            least,
                            true,
                            RunLimit.Use.MEASURED));
        }
        if (!plan.isTimed()) {
            return List.of(RunLimit.count(plan.get(Flags.ITERATIONS), true));
        }
        RunLimit window = RunLimit.time(plan.window(), plan.ownPeer(), RunLimit.Use.MEASURED);
        RunLimit margin =
                RunLimit.time(
                        plan.get(Flags.MARGIN),
                        plan.ownPeer(),
                        judgesMargins ? RunLimit.Use.JUDGED : RunLimit.Use.NONE);
        return margin.nanos() == 0 ? List.of(window) : List.of(margin, window, margin);
    }

    /** The same facing stock, where nothing is compared. */
    List<RunLimit> quotas() {
        return quotas(true);
    }
}
