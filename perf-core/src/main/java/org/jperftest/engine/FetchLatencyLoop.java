package org.jperftest.engine;

import java.util.function.LongSupplier;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.SendRequests;
import org.jspecify.annotations.Nullable;

/** The latency of reads and atomics: one at a time, each checked after its clock has stopped. */
final class FetchLatencyLoop implements Sender {
    private final RequestRing ring;
    private final @Nullable FetchBatch batch;
    private final SendRequests requests;

    private final CompletionQueue completions;
    private final Samples samples;
    private final LongSupplier clock;
    private final ThroughputMeter meter = new ThroughputMeter(1, 0);
    private final int slots;
    private final int pollsPerStep;

    /** The schedule's spacing, or 0 to post as soon as the last is done. */
    private final double intervalNanos;

    private final long gapNanos;
    private long first;
    private long next;
    private long limit;
    private int slot;
    private boolean prepared;
    private boolean waiting;
    private long startedAt;

    FetchLatencyLoop(Workload work) {
        Worker worker = work.worker;
        ring = RequestRing.of(work, worker.qps.getFirst());
        batch = ring.newBatch(work, (_, _, _, _) -> {});
        samples = work.samples;
        clock = work.clock;
        requests = ring.qp.requests;
        completions = worker.sendCompletions;
        slots = ring.slots.count();
        pollsPerStep = Loop.pollsPerStep(worker);
        intervalNanos = work.pace() == 0 ? 0 : 1e9 / work.pace();
        gapNanos = work.plan.run().gapNanos();
        next = ring.qp.sent;
    }

    @Override
    public void begin(RunLimit runLimit) {
        meter.reset(runLimit);
        samples.reset(runLimit.isMeasured());
        first = next;
        limit = next + runLimit.messages();
    }

    @Override
    public int step() {
        if (!waiting && !post()) {
            return 0;
        }
        for (int polls = pollsPerStep; polls > 0; polls--) {
            if (completions.poll() > 0) {
                completed(clock.getAsLong());
                return 1;
            }
        }
        return 0;
    }

    private boolean post() {
        if (!prepared) {
            ring.prepare(slot, 1, next);
            prepared = true;
        }
        long now = clock.getAsLong();
        if (!meter.isStarted()) {
            meter.start(now);
        }
        // With --rate a sample runs from the planned start. Otherwise a stall would count only
        // once, although it delays every request that was due meanwhile.
        startedAt =
                intervalNanos == 0 ? now : meter.start() + (long) ((next - first) * intervalNanos);
        if (now - startedAt < 0 || (gapNanos > 0 && now - meter.end() < gapNanos)) {
            return false;
        }
        requests.post(slot, 1);
        waiting = true;
        return true;
    }

    private void completed(long now) {
        completions.requireSuccess(0);
        if (!meter.isStarted()) {
            meter.start(startedAt);
        }
        samples.record(now - startedAt);
        meter.add(1, now);
        if (batch == null) {
            ring.completed(slot, next);
        } else {
            batch.add(slot, next, 0);
        }
        next++;
        slot = slot + 1 == slots ? 0 : slot + 1;
        prepared = false;
        waiting = false;
    }

    @Override
    public boolean isFinished() {
        return !waiting && (next == limit || meter.isExpired());
    }

    @Override
    public boolean idle(long now) {
        meter.tick(now);
        return !waiting;
    }

    @Override
    public void endRun() {
        ring.endRun(next);
    }

    @Override
    public ThroughputMeter meter() {
        return meter;
    }
}
