package org.jperftest.engine;

import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.verbs.CompletionQueue;
import org.jspecify.annotations.Nullable;

/** The posting side of every bandwidth test: keeps each queue pair's send queue full. */
final class BandwidthSender implements Sender {
    /** A sample costs about 50 ns, so a long run of short messages is sampled only this often. */
    private static final long SAMPLE_SPACING_NANOS = 10_000;

    /** Every burst is timed where messages are at least this long, or a run has at most so many. */
    private static final int LONG_MESSAGE = 16 * 1024;

    private static final long SHORT_RUN = 100_000;

    private final SendWindow[] windows;
    private final QueuePairContext[] qps;
    private final CompletionQueue completions;
    private final @Nullable CreditChannel credits;
    private final LongSupplier clock;
    private final ThroughputMeter meter;
    private final Samples samples;
    private final double messagesPerNano;
    private final int pacedBurst;
    private final Workload work;
    private boolean wrappedUp;
    private long sampleSpacing;
    private long sampledAt;

    /** The last two clock readings after a poll. What the next poll finds came after the older. */
    private long olderReading;

    private long newerReading;

    BandwidthSender(Workload work, List<SendWindow> windows) {
        this.work = work;
        this.windows = windows.toArray(SendWindow[]::new);
        qps = work.worker.allQps.toArray(QueuePairContext[]::new);
        completions = work.worker.sendCompletions;
        // An end that is a target too has its receiver poll for the credits.
        credits = work.plan.usesCredits() && !work.plan.isTarget() ? work.worker.credits() : null;
        samples = work.samples;
        clock = work.clock;
        meter =
                new ThroughputMeter(
                        (long) windows.size() * work.depths.txDepth(),
                        (windows.size() - 1L) * work.depths.cqMod());
        messagesPerNano = work.pace() / 1e9;
        pacedBurst = work.plan.run().burst();
    }

    @Override
    public void begin(RunLimit limit) {
        meter.reset(limit);
        samples.reset(limit.isMeasured());
        wrappedUp = false;
        // A warm-up's runs are all short, and must not hide the untimed burst from the JIT.
        sampleSpacing =
                work.messageBytes >= LONG_MESSAGE
                                || (limit.isMeasured() && limit.messages() <= SHORT_RUN)
                        ? Long.MIN_VALUE
                        : SAMPLE_SPACING_NANOS;
        for (SendWindow window : windows) {
            window.begin(limit.messages());
        }
    }

    @Override
    public int step() {
        if (!meter.isStarted()) {
            meter.start(clock.getAsLong());
            olderReading = meter.start();
            newerReading = meter.start();
            sampledAt = meter.start() - SAMPLE_SPACING_NANOS;
        }
        if (credits != null) {
            credits.dispatch(null);
        }
        if (meter.isExpired() && !wrappedUp) {
            wrapUp();
        }
        return post() + reap();
    }

    private int post() {
        // A message is due when its whole share of the time has passed, so no run beats its limit.
        long allowed = RunLimit.ENDLESS;
        if (messagesPerNano > 0 && !wrappedUp) {
            double bursts =
                    (double) (clock.getAsLong() - meter.start())
                            * messagesPerNano
                            / (double) pacedBurst;
            long wholeBursts = (long) bursts;
            allowed = wholeBursts * pacedBurst;
        }
        int posted = 0;
        for (SendWindow window : windows) {
            int count = window.room(allowed);
            if (count > 0) {
                if (newerReading - sampledAt >= sampleSpacing) {
                    sampledAt = clock.getAsLong();
                    window.time(count, sampledAt);
                }
                window.post(count);
                posted += count;
            }
        }
        return posted;
    }

    private int reap() {
        int count = completions.poll();
        if (count == 0) {
            return 0;
        }
        long now = clock.getAsLong();
        int done = 0;
        for (int i = 0; i < count; i++) {
            completions.requireSuccess(i);
            long id = completions.id(i);
            int index = QueuePairContext.indexOf(id);
            if (QueuePairContext.isControl(id)) {
                qps[index].controlsInFlight--;
            } else {
                done += windows[index].complete(QueuePairContext.sequenceOf(id));
                windows[index].sample(samples, now);
            }
        }
        if (done > 0) {
            meter.add(done, now);
            if (meter.isWindowDue()) {
                meter.closeWindow(olderReading);
            }
        }
        noteReading(now);
        return done;
    }

    private void noteReading(long now) {
        olderReading = newerReading;
        newerReading = now;
    }

    private void wrapUp() {
        wrappedUp = true;
        for (SendWindow window : windows) {
            window.wrapUp();
        }
    }

    @Override
    public boolean isFinished() {
        for (SendWindow window : windows) {
            if (!window.isFinished()) {
                return meter.isClosed();
            }
        }
        return true;
    }

    @Override
    public boolean idle(long now) {
        meter.tick(now);
        noteReading(now);
        if (messagesPerNano == 0) {
            return false;
        }
        boolean pacing = !isFinished();
        for (SendWindow window : windows) {
            pacing &= window.isDrained() && !window.lacksCredit();
        }
        return pacing;
    }

    @Override
    public void endRun() {
        if (work.plan.kind().fetches()) {
            work.compareRest();
        }
        for (SendWindow window : windows) {
            window.endRun();
        }
    }

    @Override
    public ThroughputMeter meter() {
        return meter;
    }
}
