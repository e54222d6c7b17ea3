package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.TreeMap;
import org.HdrHistogram.Histogram;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Interval;
import org.jperftest.result.Latency;
import org.jperftest.result.Tally;
import org.jperftest.result.Validation;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jspecify.annotations.Nullable;

/** Turns readings of a running test's totals into intervals, and keeps only the worst of them. */
final class Intervals {
    /** A last part below this share of an interval is mostly the run's winding down. */
    private static final double SHORTEST_SHOWN = 0.1;

    private static final double SHORTEST_JUDGED = 0.5;

    /** The totals at one moment. */
    record Reading(long nanos, Instant time, long messages, Tally counts, PortCounters counters) {}

    private final Findings findings;
    private final Plan plan;
    private final Observer observer;
    private final long lengthNanos;
    private @Nullable Reading last;
    private int messageBytes;
    private boolean anyShown;
    private @Nullable Interval worst;

    Intervals(Findings findings, Observer observer) {
        this.findings = findings;
        plan = findings.plan;
        this.observer = observer;
        lengthNanos = findings.test.get(Flags.INTERVAL).toNanos();
    }

    /** Starts the intervals of a message size. */
    void begin(int bytes, Reading first) {
        messageBytes = bytes;
        last = first;
        anyShown = false;
    }

    /** Ends the interval under way, whose latency samples these are. */
    void next(Reading now, Histogram samples, ProgressWatch waits) {
        Reading before = requireNonNull(last);
        // A run's last message may have come before the last interval ended.
        long nanos = Math.max(now.nanos() - before.nanos(), 0);
        Tally change = now.counts().since(before.counts());
        long bad = change.corrupt() + (plan.posts() ? change.lost() : change.duplicated());
        long messages =
                Math.max(now.messages() - before.messages() - (plan.countsArrivals() ? 0 : bad), 0);
        boolean harmed =
                change.lost() != 0
                        || change.passed() != change.checked()
                        || change.reordered() != 0;
        boolean hasNews = harmed || !waits.outages().isEmpty();
        if (anyShown && !hasNews && nanos < SHORTEST_SHOWN * (double) lengthNanos) {
            return;
        }
        var counters = new TreeMap<String, Long>(now.counters().changeSince(before.counters()));
        now.counters().names().forEach(name -> counters.putIfAbsent(name, 0L));
        double seconds = Math.max(nanos, 1) / 1e9;
        var interval =
                new Interval(
                        now.time(),
                        seconds,
                        messages,
                        (double) messages * messageBytes * Byte.SIZE / 1e9 / seconds,
                        latency(samples),
                        Validation.of(plan.validation(), change, null),
                        counters,
                        findings.isDamaged() || now.counts().violates(plan.transport()),
                        waits.longestWaitSeconds(),
                        waits.outages());
        waits.startInterval();
        if (nanos >= SHORTEST_JUDGED * (double) lengthNanos
                && (worst == null || interval.gigabitsPerSecond() < worst.gigabitsPerSecond())) {
            worst = interval;
        }
        last = now;
        anyShown = true;
        observer.sampled(interval);
    }

    /** The first of the slowest, if the run was long enough for one. */
    @Nullable Interval worst() {
        return worst;
    }

    private static @Nullable Latency latency(Histogram samples) {
        return samples.getTotalCount() == 0
                ? null
                : Latency.of(
                        samples,
                        samples.getMinValue(),
                        samples.getMaxValue(),
                        samples.getMean(),
                        samples.getStdDeviation(),
                        null);
    }
}
