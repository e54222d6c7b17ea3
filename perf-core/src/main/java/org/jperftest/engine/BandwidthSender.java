package org.jperftest.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.result.Depths;
import org.jperftest.result.Tally;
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
    private final boolean longMessages;
    private boolean wrappedUp;
    private long sampleSpacing;
    private long sampledAt;

    /** The last two clock readings after a poll. What the next poll finds came after the older. */
    private long olderReading;

    private long newerReading;

    /** With {@code credits}, it also polls for those; null if there are none or a receiver does. */
    BandwidthSender(
            Worker worker,
            List<SendWindow> windows,
            SizeLayout layout,
            @Nullable CreditChannel credits,
            Samples samples,
            LongSupplier clock) {
        this.windows = windows.toArray(SendWindow[]::new);
        this.qps = worker.allQps.toArray(QueuePairContext[]::new);
        this.completions = worker.sendCompletions;
        this.credits = credits;
        this.samples = samples;
        this.clock = clock;
        Depths depths = layout.depths();
        meter =
                new ThroughputMeter(
                        (long) windows.size() * depths.txDepth(),
                        (windows.size() - 1L) * depths.cqMod());
        messagesPerNano = layout.pace() / 1e9;
        pacedBurst = worker.run.burst();
        longMessages = layout.messageBytes() >= LONG_MESSAGE;
    }

    @Override
    public void begin(RunLimit quota) {
        meter.reset(quota);
        samples.reset(quota.measured());
        wrappedUp = false;
        sampleSpacing =
                longMessages || quota.messages() <= SHORT_RUN
                        ? Long.MIN_VALUE
                        : SAMPLE_SPACING_NANOS;
        for (SendWindow window : windows) {
            window.begin(quota.messages());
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
    public List<Tally> settle() {
        var tallies = new ArrayList<Tally>();
        for (SendWindow window : windows) {
            tallies.addAll(window.settle());
        }
        return tallies;
    }

    @Override
    public ThroughputMeter meter() {
        return meter;
    }
}
