package org.jperftest.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.CompletionQueue;
import org.jspecify.annotations.Nullable;

/** The posting side of every bandwidth test: keeps each queue pair's send queue full. */
final class Streamer implements Driver {
    /** Post to completion is timed for one request at a time, at most this often. */
    private static final long SAMPLE_SPACING_NANOS = 10_000;

    private static final long REMINDER_SPACING_NANOS = 10_000_000;

    private final Flow[] flows;
    private final Rail[] rails;
    private final CompletionQueue completions;
    private final @Nullable Signals credits;
    private final LongSupplier clock;
    private final Meter meter;
    private final Samples samples;
    private final double messagesPerNano;
    private boolean wrappedUp;
    private int sampledFlow;

    /** The sampled request is the one before this number; 0 while there is none. */
    private long sampled;

    private long sampledAt;
    private long remindedAt;

    /** With {@code credits}, it also polls for those; null if there are none or a sink does. */
    Streamer(
            Lane lane,
            List<Flow> flows,
            Cut cut,
            @Nullable Signals credits,
            Samples samples,
            LongSupplier clock) {
        this.flows = flows.toArray(Flow[]::new);
        this.rails = lane.rails.toArray(Rail[]::new);
        this.completions = lane.sendCompletions;
        this.credits = credits;
        this.samples = samples;
        this.clock = clock;
        meter = new Meter((long) flows.size() * cut.depths().txDepth());
        messagesPerNano = cut.pace() / 1e9;
    }

    @Override
    public void begin(Quota quota) {
        meter.reset(quota);
        samples.reset(quota.measured());
        wrappedUp = false;
        sampled = 0;
        for (Flow flow : flows) {
            flow.begin(quota.messages());
        }
    }

    @Override
    public int step() {
        if (!meter.isStarted()) {
            meter.start(clock.getAsLong());
            sampledAt = meter.start() - SAMPLE_SPACING_NANOS;
        }
        if (credits != null) {
            credits.dispatch(null);
        }
        if (meter.isExpired() && !wrappedUp) {
            wrapUp();
        }
        int posted = post();
        int done = reap();
        if (done > 0) {
            count(done);
        }
        return posted + done;
    }

    private int post() {
        // A message is due when its whole share of the time has passed, so no run beats its limit.
        long allowed =
                messagesPerNano == 0 || wrappedUp
                        ? Quota.ENDLESS
                        : (long) ((clock.getAsLong() - meter.start()) * messagesPerNano);
        int posted = 0;
        for (int i = 0; i < flows.length; i++) {
            int count = flows[i].post(allowed);
            if (count > 0 && sampled == 0 && meter.end() - sampledAt >= SAMPLE_SPACING_NANOS) {
                sampledFlow = i;
                sampled = flows[i].posted();
                sampledAt = clock.getAsLong();
            }
            posted += count;
        }
        return posted;
    }

    private int reap() {
        int done = 0;
        for (int i = 0, count = completions.poll(); i < count; i++) {
            completions.requireSuccess(i);
            long id = completions.id(i);
            if (Rail.isControl(id)) {
                rails[Rail.indexOf(id)].controlsInFlight--;
            } else {
                done += flows[Rail.indexOf(id)].complete(Rail.sequenceOf(id));
            }
        }
        return done;
    }

    private void count(int done) {
        long now = clock.getAsLong();
        meter.add(done, now);
        if (meter.isWindowDue()) {
            now = closeWindow(now);
        }
        if (sampled != 0 && flows[sampledFlow].hasCompleted(sampled)) {
            samples.record(now - sampledAt);
            sampled = 0;
        }
    }

    /**
     * Had the thread been held up since its poll, the next window would get those messages free.
     */
    private long closeWindow(long before) {
        int late = reap();
        long now = clock.getAsLong();
        if (late > 0) {
            meter.add(late, now);
        }
        if (now - before < meter.windowNanos() / 100) {
            meter.closeWindow();
        }
        return now;
    }

    private void wrapUp() {
        wrappedUp = true;
        for (Flow flow : flows) {
            flow.wrapUp();
        }
    }

    @Override
    public boolean isFinished() {
        for (Flow flow : flows) {
            if (!flow.isFinished()) {
                return meter.isClosed();
            }
        }
        return true;
    }

    @Override
    public boolean idle(long now) {
        meter.tick(now);
        boolean remind =
                now - meter.end() > REMINDER_SPACING_NANOS
                        && Math.abs(now - remindedAt) > REMINDER_SPACING_NANOS;
        boolean pausing = messagesPerNano > 0 && !isFinished();
        for (Flow flow : flows) {
            pausing &= flow.isDrained();
            if (remind) {
                remindedAt = now;
                flow.remind();
            }
        }
        return pausing;
    }

    @Override
    public List<Tally> settle() {
        var tallies = new ArrayList<Tally>();
        for (Flow flow : flows) {
            tallies.addAll(flow.settle());
        }
        return tallies;
    }

    @Override
    public Meter meter() {
        return meter;
    }
}
