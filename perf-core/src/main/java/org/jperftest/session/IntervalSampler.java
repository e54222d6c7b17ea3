package org.jperftest.session;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.Samples;
import org.jperftest.engine.SizeRun;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Depths;
import org.jperftest.result.Interval;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * Reads a running test's totals on a thread of its own, so that no loop pauses or does anything
 * more: its count of messages many times a second, and all else once an interval.
 */
final class IntervalSampler implements Resource {
    /** The error in the length of a wait is at most this. */
    private static final long LOOK_NANOS = 25_000_000;

    private final Plan plan;
    private final Endpoint endpoint;
    private final Protocol protocol;
    private final long length;
    private final Supplier<PortCounters> counters;
    private final Intervals intervals;
    private final @Nullable Histogram samples;
    private @Nullable SizeRun size;
    private @Nullable ProgressWatch waits;

    private volatile @Nullable Thread thread;
    private volatile boolean stopping;

    /** When the last run ended; null during a run. The time between runs is no outage. */
    private volatile @Nullable Long idleSince;

    /** It does nothing unless the flags ask for intervals and this end sees messages move. */
    IntervalSampler(
            Findings findings,
            Endpoint endpoint,
            Protocol protocol,
            Supplier<PortCounters> counters,
            Observer observer) {
        this.endpoint = endpoint;
        this.protocol = protocol;
        this.counters = counters;
        plan = findings.plan;
        length = findings.test.get(Flags.INTERVAL).toNanos();
        intervals = new Intervals(findings, observer);
        boolean wanted = plan.run().samplesIntervals() || findings.test.has(Flags.HISTOGRAM_LOG);
        samples = wanted && !plan.isPassive() ? Samples.newHistogram() : null;
    }

    /** Says that a run is about to start. The first one of a size starts the intervals. */
    void running(SizeRun current) {
        idleSince = null;
        if (samples == null || thread != null) {
            return;
        }
        size = current;
        current.drainSamples(samples); // Those of the laps.
        samples.reset();
        Intervals.Reading first = read(gotThrough(), System.nanoTime());
        intervals.begin(current.messageBytes(), first);
        waits = watch(current, first);
        stopping = false;
        thread =
                Thread.ofPlatform()
                        .daemon()
                        .name("jperftest-intervals")
                        .start(() -> sampleUntilStopped(first.nanos()));
    }

    private ProgressWatch watch(SizeRun current, Intervals.Reading first) {
        Depths depths = current.depths();
        long batch =
                (long) plan.queues().queuePairs()
                        * Math.max(
                                Math.max(depths.cqMod(), depths.postList()),
                                Math.max(
                                        requireNonNullElse(depths.announce(), 1),
                                        plan.run().burst()));
        double pace = plan.run().pace(current.messageBytes());
        return new ProgressWatch(
                first,
                batch,
                plan.run().timeout().toNanos() / 1e9 + (pace > 0 ? (double) batch / pace : 0));
    }

    /** Says that a run has returned. In an endless test the next one is due at once. */
    void ran() {
        idleSince = plan.run().endless() ? null : System.nanoTime();
    }

    private void sampleUntilStopped(long start) {

        long plannedEnd = plan.run().endless() ? 0 : plan.run().duration().toNanos();
        long due = length;
        while (true) {
            LockSupport.parkNanos(Math.min(start + due - System.nanoTime(), LOOK_NANOS));
            if (stopping) {
                return;
            }
            if (idleSince != null) {
                LockSupport.parkNanos(LOOK_NANOS);
                continue;
            }
            long messages = gotThrough();
            long now = System.nanoTime();
            requireNonNull(waits).look(now, Instant.now(), messages);
            if (now - start < due) {
                continue;
            }
            // The last interval of a timed run takes in the little that follows it.
            if (Math.abs(due - plannedEnd) >= length / 2) {
                sample(messages, now);
            }
            // After a pause of this process, the next one is on the old grid and not too short.
            due = (Math.max(due, System.nanoTime() - start + length / 2) / length + 1) * length;
        }
    }

    /**
     * The messages that have got through so far. On UC and UD a completion does not show that, so a
     * sender asks its peer.
     */
    private long gotThrough() {
        return plan.countsArrivals()
                ? counts(plan.posts() && thread != null).passed()
                : requireNonNull(size).moved();
    }

    /** A snapshot of both ends. */
    private Tally counts(boolean asksPeer) {
        return endpoint.total().plus(protocol.peerCounts(asksPeer));
    }

    private void sample(long messages, long nanos) {
        Histogram sum = requireNonNull(samples);
        requireNonNull(size).drainSamples(sum);
        intervals.next(read(messages, nanos), sum, requireNonNull(waits));
        sum.reset();
    }

    private Intervals.Reading read(long messages, long nanos) {
        return new Intervals.Reading(nanos, timeAt(nanos), messages, counts(false), counters.get());
    }

    private static Instant timeAt(long nanos) {
        return Instant.now().minusNanos(System.nanoTime() - nanos);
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
            long messages = gotThrough();
            long end = requireNonNullElse(idleSince, System.nanoTime());
            sample(messages, requireNonNull(waits).finish(end, timeAt(end), messages));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
