package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;
import org.jperftest.connect.PortCounters;
import org.jperftest.measure.Samples;
import org.jperftest.measure.Trial;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.result.Interval;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * Reads a running test's totals once an interval, on a thread of its own, so that no loop pauses.
 */
final class IntervalSampler implements Resource {
    private final Plan plan;
    private final Progress progress;
    private final Supplier<PortCounters> counters;
    private final Intervals intervals;
    private final @Nullable Histogram samples;
    private @Nullable Trial trial;
    private @Nullable Thread thread;
    private volatile boolean stopping;

    /** When the last run returned, unless another has begun. What follows it is no outage. */
    private @Nullable Long idleSince;

    /** It does nothing unless the flags ask for intervals and this end sees messages move. */
    IntervalSampler(
            Plan plan, Progress progress, Supplier<PortCounters> counters, Observer observer) {
        this.plan = plan;
        this.progress = progress;
        this.counters = counters;
        intervals = new Intervals(plan, observer);
        samples =
                plan.settings().samplesIntervals() && !plan.isPassive()
                        ? Samples.newHistogram()
                        : null;
    }

    /** Says that a run is about to start. The first one of a size starts the intervals. */
    void running(Trial current) {
        idleSince = null;
        if (samples == null || thread != null) {
            return;
        }
        trial = current;
        current.drainSamples(samples); // Those of the laps.
        samples.reset();
        Intervals.Reading first = read(0);
        intervals.begin(current.messageBytes(), first);
        stopping = false;
        thread =
                Thread.ofPlatform()
                        .daemon()
                        .name("jperftest-intervals")
                        .start(() -> sampleUntilStopped(first.nanos()));
    }

    /** Says that a run has returned. */
    void ran() {
        idleSince = System.nanoTime();
    }

    private void sampleUntilStopped(long start) {
        long length = plan.get(Flags.INTERVAL).toNanos();
        long plannedEnd = plan.get(Flags.INFINITE) ? 0 : plan.get(Flags.DURATION).toNanos();
        long due = length;
        while (!stopping) {
            long elapsed = System.nanoTime() - start;
            if (elapsed < due) {
                LockSupport.parkNanos(due - elapsed);
                continue;
            }
            // The last interval of a timed run takes in the little that follows it.
            if (Math.abs(due - plannedEnd) >= length / 2) {
                sample(0);
            }
            // After a pause of this process, the next one is on the old grid and not too short.
            due = (Math.max(due, System.nanoTime() - start + length / 2) / length + 1) * length;
        }
    }

    private void sample(long nanosAgo) {
        Histogram sum = requireNonNull(samples);
        requireNonNull(trial).drainSamples(sum);
        intervals.next(read(nanosAgo), sum);
        sum.reset();
    }

    private Intervals.Reading read(long nanosAgo) {
        return new Intervals.Reading(
                System.nanoTime() - nanosAgo,
                Instant.now().minusNanos(nanosAgo),
                requireNonNull(trial).moved(),
                progress.counts(),
                counters.get());
    }

    /** After {@link #close}: the slowest interval of all sizes. */
    @Nullable Interval worst() {
        return intervals.worst();
    }

    /** Ends the size's last interval. Another size may follow. */
    @Override
    public void close() {
        Thread sampling = thread;
        if (sampling == null) {
            return;
        }
        thread = null;
        stopping = true;
        LockSupport.unpark(sampling);
        try {
            sampling.join();
            sample(idleSince == null ? 0 : System.nanoTime() - idleSince);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
