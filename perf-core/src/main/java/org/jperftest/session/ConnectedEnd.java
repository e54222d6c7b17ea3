package org.jperftest.session;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jperftest.measure.EndReport;
import org.jperftest.measure.Endpoint;
import org.jperftest.measure.PollingThreads;
import org.jperftest.measure.Quota;
import org.jperftest.measure.Trial;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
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
    EndReport watch(Trial trial, Quota quota, Supplier<EndReport> run) {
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

    Trial prepare(int messageBytes, int peerSlots) {
        observer.starting(messageBytes);
        counters.newSize();
        return new Trial(
                endpoint, messageBytes, peerSlots, environment.log(), environment.clock(), threads);
    }

    /** The runs behind one row, the measured one among its margins. */
    List<Quota> quotas(boolean judgesMargins) {
        if (plan.runsDefaultTime()) {
            // However slow the link or its rate limit, there must be a figure, and one for each
            // limit.
            long least =
                    plan.settings().limits().stream()
                            .mapToLong(limit -> limit.figure().fewestSamples())
                            .reduce(1, Math::max);
            return List.of(
                    new Quota(
                            Quota.ENDLESS,
                            Plan.defaultTime(sizes.size()).toNanos(),
                            least,
                            true,
                            Quota.Use.MEASURED));
        }
        if (!plan.isTimed()) {
            return List.of(Quota.count(plan.get(Flags.ITERATIONS), true));
        }
        Quota window = Quota.time(plan.window(), plan.ownPeer(), Quota.Use.MEASURED);
        Quota margin =
                Quota.time(
                        plan.get(Flags.MARGIN),
                        plan.ownPeer(),
                        judgesMargins ? Quota.Use.JUDGED : Quota.Use.NONE);
        return margin.nanos() == 0 ? List.of(window) : List.of(margin, window, margin);
    }

    /** The same facing stock, where nothing is compared. */
    List<Quota> quotas() {
        return quotas(true);
    }
}
